"""Darknet models that can be fetched by name, pinned by commit and checksum."""

from algorithms.formats.folders import home_folder
from algorithms.pipeline import Download, ModelEntry

_FOLDER = (
    "https://raw.githubusercontent.com/dog-qiuqiu/Yolo-Fastest/"
    "96a2900d163196c396e73f3fdab04ca4dd9a2f70/ModelZoo/yolo-fastest-1.1_coco"
)
_FILES = {
    "yolo-fastest-1.1.cfg":
        ("f6df5775c1e862998cf69046eba9265be3ae84dfe8b2caab7529823f0795bf70", 9_685),
    "yolo-fastest-1.1.weights":
        ("1c445c42bbd6df63edea2cc69f99667b5650d663ca11e34b116240740cd42890", 1_384_268),
    "yolo-fastest-1.1-xl.cfg":
        ("c458427acc4fbeabceff4528ef7b65b066c0308ce599460f8ba299eba63abad3", 9_696),
    "yolo-fastest-1.1-xl.weights":
        ("fac5fb41786c1f38f04972a658443b189f48720d7d117f9a044100e98a35b0c5", 3_693_964),
}  # fmt: skip


def yolo_fastest() -> list[ModelEntry]:
    """Two tiny networks with YOLOv3's layers, on two grids."""
    return [
        _model("yolo-fastest", "yolo-fastest-1.1", "Yolo-Fastest 1.1"),
        _model("yolo-fastest-xl", "yolo-fastest-1.1-xl", "Yolo-Fastest 1.1-xl"),
    ]


def _model(name: str, stem: str, title: str) -> ModelEntry:
    cfg = _file(f"{name}-cfg", f"The layers of {title}", f"{stem}.cfg")
    description = f"{title} by dog-qiuqiu: the 80 COCO classes, with no backbone to fetch"
    return _file(name, description, f"{stem}.weights", cfg)


def _file(name: str, description: str, file: str, *needs: ModelEntry) -> ModelEntry:
    download = Download(f"{_FOLDER}/{file}", *_FILES[file])
    return ModelEntry(name, description, home_folder() / "models" / file, download, needs)
