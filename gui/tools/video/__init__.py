"""Video over time: detections in each frame, and one object's score through them."""
