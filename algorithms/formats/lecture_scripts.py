"""The short TOML in which the lectures that come with detscope are written.

docs/extending.md has the form. Whatever is not a shorthand is a field of `Scene`.
"""

import re
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from algorithms.formats.samples import SAMPLES, sample_truth
from algorithms.formats.scenes import Scene
from algorithms.pipeline import InputError

_PICTURE = re.compile(r"!\[[^]]*]\((\w+)\)")

Fields = dict[str, Any]  # as TOML gives them


def read_script(path: Path) -> tuple[str, tuple[Scene, ...]]:
    """Give its title and its scenes."""
    script, scenes = tomllib.loads(path.read_text("utf-8")), list[Scene]()
    for number, given in enumerate(script["scenes"], 1):
        section = scenes[-1].section if scenes else ""
        try:
            scenes.append(Scene.model_validate(_in_full({"section": section, **given})))
        except ValidationError as error:
            raise InputError(f"{path.name}, scene {number}: {first_fault(error)}") from error
    return script["title"], tuple(scenes)


def first_fault(error: ValidationError) -> str:
    first = error.errors()[0]
    return ": ".join(filter(None, (".".join(map(str, first["loc"])), first["msg"])))


def _in_full(scene: Fields) -> Fields:
    pictures, chosen = scene.setdefault("pictures", {}), scene.setdefault("selection", {})
    if "show" in scene:
        scene["method"], _, step = scene.pop("show").partition(":")
        scene["step"] = step or "diagram"
    if "picture" in scene:
        pictures["picture"] = {"sample": scene.pop("picture")}
    if scene.pop("truth", False):
        objects = sample_truth(SAMPLES[pictures["picture"]["sample"]].path).objects()
        scene.setdefault("boxes", {})["truth"] = [
            {"box": x.box, "label": x.label, "difficult": x.difficult, "crowd": x.crowd}
            for x in objects
        ]
    if "text" in scene:
        scene["kind"] = "text"
        pictures |= {name: {"sample": name} for name in _PICTURE.findall(scene["text"])}
    elif "compare" in scene:
        given = scene.pop("compare")
        first, *rivals = ({"method": each} if isinstance(each, str) else each for each in given)
        scene |= {"kind": "compare", "rivals": rivals, **first}
    elif "why" in scene:
        scene |= {"kind": "why", "marked": scene.pop("why")}
    elif "video" in scene:
        scene["kind"], chosen["stretch"] = "video", scene.pop("video")
    elif "history" in scene:
        scene["kind"], chosen["topic"] = "history", scene.pop("history")
    elif "bench" in scene:
        scene["kind"], chosen["view"] = "bench", scene.pop("bench")
    return scene
