"""What comes with detscope, to open. resources/CREDITS.md gives their origins."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from algorithms.formats.folders import RESOURCES
from algorithms.formats.truth import Dataset, Truth

_OURS = RESOURCES / "samples"
_spec = find_spec("skimage")  # Its photographs are read in place, without the slow import.
SKIMAGE_DATA = Path(str(_spec and _spec.origin)).parent / "data"


@dataclass(frozen=True)
class Sample:
    path: Path
    title: str
    good_for: str


SAMPLES = {
    "astronaut": Sample(SKIMAGE_DATA / "astronaut.png", "Astronaut", "A face, eyes, smile"),
    "campus": Sample(_OURS / "campus.jpg", "Campus", "Pedestrians"),
    "street": Sample(_OURS / "street.jpg", "Street", "People near and far"),
    "crossing": Sample(_OURS / "crossing.jpg", "Crossing", "People and a van"),
    "crowd": Sample(_OURS / "crowd.jpg", "Crowd", "People in groups"),
    "lawn": Sample(_OURS / "lawn.jpg", "Lawn", "A tall picture"),
    "beach": Sample(_OURS / "beach.jpg", "Beach", "People, small to tiny"),
    "football": Sample(_OURS / "football.jpg", "Football", "An unusual pose"),
    "basketball": Sample(_OURS / "basketball.png", "Basketball", "People at the edge"),
    "camera": Sample(SKIMAGE_DATA / "camera.png", "Cameraman", "A face in profile"),
    "dog": Sample(_OURS / "dog.jpg", "Dog", "A dog, bicycle, car"),
    "pasture": Sample(_OURS / "pasture.jpg", "Pasture", "A person, dog, horse"),
    "horses": Sample(_OURS / "horses.jpg", "Horses", "Boxes that overlap"),
    "eagle": Sample(_OURS / "eagle.jpg", "Eagle", "One clear object"),
    "puppy": Sample(_OURS / "puppy.jpg", "Puppy", "A close-up"),
    "chelsea": Sample(SKIMAGE_DATA / "chelsea.png", "Cat", "Fur and whiskers"),
    "motorcycle": Sample(SKIMAGE_DATA / "motorcycle_left.png", "Motorcycle", "Clutter"),
    "coffee": Sample(SKIMAGE_DATA / "coffee.png", "Coffee", "Only false alarms"),
    "rocket": Sample(_OURS / "rocket.jpg", "Rocket", "Clean edges"),
    "box": Sample(_OURS / "box.png", "Box", "An object to match"),
    "box_in_scene": Sample(_OURS / "box_in_scene.png", "Box in a scene", "The same, covered"),
}
SAMPLE_SET = _OURS / "samples.json"  # Their true boxes. Read it with `sample_set`.
SAMPLE_SET_NAME = Path("samples")  # As a data set.
SAMPLE_VIDEO = _OURS / "campus.mp4"
SHIPPED_LECTURES = {
    name: RESOURCES / "lectures" / f"{name}.toml"
    for name in ("basics", "faces", "shapes", "two-stage", "one-stage", "tuning")
}
LECTURE_SERIES: dict[str, tuple[str, tuple[str, ...]]] = {  # A title, and lectures in a row.
    "classic": ("Classic detectors", ("basics", "faces", "shapes")),
    "deep": ("From the CNN to DETR", ("two-stage", "one-stage")),
}
LECTURE_SUFFIX = ".detscope"


@cache
def title_of(shipped: Path) -> str:
    """Of one of our lessons or lectures. To parse them all to the end would delay the window."""
    head, _, _ = shipped.read_text("utf-8").partition("\n[")
    return str(tomllib.loads(head)["title"])


def lecture_titles() -> dict[str, str]:
    return {name: title_of(path) for name, path in SHIPPED_LECTURES.items()}


@cache
def sample_set() -> Dataset:
    """Give the samples as a data set. Its file only names the pictures: some are scikit-image's."""
    from algorithms.formats.description import Description  # With the readers of every format.
    from algorithms.formats.reading import read_described

    dataset = read_described(Description(SAMPLE_SET_NAME, "coco", SAMPLE_SET), None)
    paths = {sample.path.name: sample.path for sample in SAMPLES.values()}
    # Without a place, nothing is ever saved into the installation.
    examples = [replace(e, picture=paths[e.picture.name], place=None) for e in dataset.examples]
    description = f"the {len(examples)} built-in pictures, with model-labelled boxes"
    return replace(dataset, examples=tuple(examples), description=description)


def is_sample_set(name: Path) -> bool:
    """A file or folder of the user's comes before the built-in set of its name."""
    return name == SAMPLE_SET or (name == SAMPLE_SET_NAME and not name.exists())


def file_or_sample(name: Path) -> Path:
    """What the user typed is a file if there is one, and else perhaps a sample's name."""
    return SAMPLES[str(name)].path if str(name) in SAMPLES and not name.exists() else name


def is_sample(picture: Path | None) -> bool:
    """A copy of a sample is the user's own file, with ground truth of its own."""
    return picture is not None and any(
        picture.name == sample.path.name and picture.resolve() == sample.path.resolve()
        for sample in SAMPLES.values()
    )


def sample_truth(picture: Path) -> Truth:
    return next(each.truth for each in sample_set().examples if each.picture.name == picture.name)
