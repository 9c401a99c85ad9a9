"""PASCAL VOC XML: one file a picture, with one-based, inclusive corners."""

from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, ParseError, SubElement, indent

from defusedxml.ElementTree import fromstring

from algorithms.formats.files import MAX_TEXT, atomic_write, read_bytes
from algorithms.formats.text import flag, number, tidy
from algorithms.formats.truth import Truth
from algorithms.pipeline import InputError

VOC_CLASSES = (
    "aeroplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat", "chair", "cow",
    "diningtable", "dog", "horse", "motorbike", "person", "pottedplant", "sheep", "sofa", "train",
    "tvmonitor",
)  # fmt: skip
FORMAT_VERSION = "1"
_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_Object = tuple[list[float], str, bool]  # box, label, difficult


def read_voc(path: Path) -> Truth:
    root = parse_xml(path)
    if not is_voc(root):
        raise InputError(f"{path}: not a VOC annotation: it starts with <{root.tag}>")
    objects = _objects(root, path).values()
    return Truth.of(*([each[column] for each in objects] for column in range(3)))


def write_voc(
    path: Path, truth: Truth, picture: Path, size: tuple[int, int], *, overwrite: bool = False
) -> None:
    """`size` is the picture's width and height. VOC has no crowds: they are saved as difficult.

    If the file is that picture's annotation already, it keeps all that `truth` does not change:
    credits, and the poses and parts of the objects that stay.
    """
    if path.exists() and not overwrite:
        raise InputError(f"{path}: already exists")
    root, old = _to_build_on(path, picture, size)
    for element in old:
        root.remove(element)
    for box, label, ignored in zip(truth.boxes, truth.labels, truth.ignored, strict=True):
        same = (each for each, said in old.items() if said == (box.tolist(), label, ignored))
        if (kept := next(same, None)) is not None:
            root.append(kept)
            del old[kept]
            continue
        if not label.strip() or any(ord(character) < 32 for character in label):
            raise InputError(f"{path}: {str(label)!r} cannot be saved as a label")
        element = SubElement(root, "object")
        _add(element, name=label, pose="Unspecified", truncated=0, difficult=int(ignored))
        edges = (f"{round(edge, 2):.10g}" for edge in box + (1, 1, 0, 0))  # noqa: RUF005
        _add(SubElement(element, "bndbox"), **dict(zip(_CORNERS, edges, strict=True)))
    indent(root)
    with atomic_write(path) as temporary:
        ElementTree(root).write(temporary, encoding="utf-8", xml_declaration=True)


def parse_xml(path: Path) -> Element:
    content = read_bytes(path, MAX_TEXT).removeprefix(BOM_UTF8)
    document = content.lstrip()  # XML allows nothing before its declaration; editors do.
    try:
        return fromstring(document)
    except ParseError as error:
        line = error.position[0] + content[: len(content) - len(document)].count(b"\n")
        cause = str(error).partition(":")[0]
        raise InputError(f"{path}: line {line}: not valid XML ({cause})") from error
    except (ValueError, LookupError) as error:  # Entities, or an unknown encoding.
        raise InputError(f"{path}: XML that we do not read ({error})") from error


def is_voc(root: Element) -> bool:
    return root.tag.rpartition("}")[2] == "annotation"


def _objects(root: Element, path: Path) -> dict[Element, _Object]:
    objects = {}
    # Direct children only: a person's <part>s have a name and a box too.
    for count, element in enumerate(root.findall("{*}object"), start=1):
        place = f"{path}: <object> {count}"
        label = tidy(element.findtext("{*}name") or "")
        if not label:
            raise InputError(f"{place}: <name> is missing")
        box = _box(element, place)
        difficult = flag(element.findtext("{*}difficult"), f"{place}: <difficult>")
        objects[element] = box, label, difficult
    return objects


def _to_build_on(
    path: Path, picture: Path, size: tuple[int, int]
) -> tuple[Element, dict[Element, _Object]]:
    if path.stem in (picture.stem, picture.name):
        with suppress(InputError):  # There is no such file yet, or it is damaged.
            if is_voc(root := parse_xml(path)):
                return root, _objects(root, path)
    root = Element("annotation", detscope_format=FORMAT_VERSION)
    _add(root, folder=picture.parent.name, filename=picture.name)
    _add(SubElement(root, "size"), width=size[0], height=size[1], depth=3)
    return root, {}


def _box(element: Element, place: str) -> list[float]:
    xmin, ymin, xmax, ymax = (
        number(element.findtext(f"{{*}}bndbox/{{*}}{name}"), f"{place}: <bndbox> <{name}>")
        for name in _CORNERS
    )
    if xmax < xmin - 1 or ymax < ymin - 1:
        raise InputError(f"{place}: <bndbox> has its maximum before its minimum")
    # Some tools count from 0. Their boxes on the edge stay inside the picture.
    x0, y0 = (0.0 if 0 <= edge < 1 else edge - 1 for edge in (xmin, ymin))
    return [x0, y0, xmax, ymax]


def _add(parent: Element, **children: object) -> None:
    for tag, value in children.items():
        SubElement(parent, tag).text = str(value)
