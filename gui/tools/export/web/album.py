"""What a page's drawings share: pictures, clips and gradients, each stored once."""

import base64
import hashlib
import io

from PIL import Image
from PySide6.QtGui import QImage

from gui.tools.export.web.markup import Markup, joined, tag

_EXACT_UP_TO = 40_000  # pixels. A map this small shows its cells, and keeps their very colours.
_LONGEST = 16_383  # px, in WebP


class Album:
    def __init__(self) -> None:
        self.weight = 0  # bytes
        self.sizes: dict[str, tuple[int, int]] = {}  # of the pictures
        self.legends: dict[object, Markup] = {}  # by their keys. Every frame has them again.
        self._entries: dict[str, Markup] = {}

    def picture(self, image: QImage, smooth: bool = True) -> str:
        """Give its id. Only its pixels are stored, so nothing of its file comes along."""
        name = _id(image.constBits(), f"{image.width()} {image.format()} {smooth}")
        if name not in self._entries:
            width, height = self.sizes[name] = image.width(), image.height()
            address = f"data:image/webp;base64,{base64.b64encode(_webp(image, smooth)).decode()}"
            self._add(
                name,
                tag(
                    "image", id=name, width=width, height=height, preserveAspectRatio="none",
                    class_=None if smooth else "cells", href=address,
                ),
            )  # fmt: skip
        return name

    def definition(self, kind: str, content: Markup, attributes: dict[str, str]) -> str:
        name = _id(content.encode(), f"{kind} {attributes}")
        if name not in self._entries:
            self._add(name, tag(kind, content, **attributes, id=name))
        return name

    def markup(self) -> Markup:
        entries = tag("defs", joined(self._entries.values()))
        return tag("svg", entries, id="album", aria_hidden="true")

    def _add(self, name: str, entry: Markup) -> None:
        self._entries[name] = entry
        self.weight += len(entry)


def _id(content: bytes | bytearray | memoryview, about: str) -> str:
    digest = hashlib.sha256(about.encode())
    digest.update(content)
    return f"d{digest.hexdigest()[:12]}"


def _webp(image: QImage, smooth: bool) -> bytes:
    plain = image.convertToFormat(QImage.Format.Format_RGBA8888)
    pixels = Image.frombytes("RGBA", (plain.width(), plain.height()), bytes(plain.constBits()))
    if not image.hasAlphaChannel():
        pixels = pixels.convert("RGB")
    if max(pixels.size) > _LONGEST:
        pixels = pixels.resize((min(pixels.width, _LONGEST), min(pixels.height, _LONGEST)))
    buffer = io.BytesIO()
    if not smooth and pixels.width * pixels.height <= _EXACT_UP_TO:
        pixels.save(buffer, "WEBP", lossless=True, quality=30, method=2)
    else:
        pixels.save(buffer, "WEBP", quality=75, alpha_quality=50, method=2)
    return buffer.getvalue()
