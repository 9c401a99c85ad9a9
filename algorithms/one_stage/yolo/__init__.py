"""YOLOv2 (Redmon and Farhadi 2017), and the models and stages that v3 shares with it."""
