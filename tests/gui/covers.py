"""Draw the home screen's pictures: python -m tests.gui.covers [METHOD:STEP[:SAMPLE] ...]

Each is the thumbnail of one step, on a sample, with the default model and settings.
"""

import sys

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QImage, QPainter

from algorithms.formats.samples import SAMPLES
from gui.app.milestones import COVERS
from gui.shell.opening import Request, read_request
from gui.shell.start import application
from gui.state.memory import Memory
from gui.views.canvas import thumbnail_of
from gui.views.layer import extent_of

LINKS = """
viola-jones:result sift:ransac hog:threshold:street dpm:parts selective-search:merges
sliding-cnn:windows:coffee rcnn:warps:dog fast-rcnn:result:horses faster-rcnn:proposals:beach
mask-rcnn:result:pasture yolo:classes:dog ssd:result:horses retinanet:result:crowd
detr:decoder:eagle yolov1:result:pasture yolov3:result:crossing efficientdet:result:beach
"""
WIDTH = 180  # at twice the density


def main():
    application("offscreen")
    COVERS.mkdir(exist_ok=True)
    for link in sys.argv[1:] or LINKS.split():
        method, step, *sample = link.split(":")
        picture = SAMPLES[sample[0]].path if sample else None
        opened = read_request(method, Request(picture=picture), None, Memory())
        layers = opened.lesson.page(step).thumbnail(opened.run)
        x0, y0, x1, y1 = extent_of([each for each in layers if each.is_picture])
        size = QSize(WIDTH, round(WIDTH * min(max((y1 - y0) / (x1 - x0), 0.65), 1)))
        cover = QImage(size * 2, QImage.Format.Format_RGB32)
        cover.fill(QColor("#14181f"))
        with QPainter(cover) as painter:
            painter.drawImage(cover.rect(), thumbnail_of(layers, size, 2))
        cover.save(str(COVERS / f"{method}.jpg"), quality=80)


if __name__ == "__main__":
    main()
