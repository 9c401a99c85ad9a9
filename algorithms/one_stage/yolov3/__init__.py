"""YOLOv3 (Redmon and Farhadi 2018): the stages of `yolo`, on three grids."""
