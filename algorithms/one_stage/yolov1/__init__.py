"""YOLO in its first form (Redmon, Divvala, Girshick and Farhadi 2016)."""
