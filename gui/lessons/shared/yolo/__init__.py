"""The pages and panels that the three YOLO lessons share."""
