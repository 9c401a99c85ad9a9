"""A scene's detectors and boxes, as the algorithms take them."""

from collections.abc import Mapping
from weakref import WeakValueDictionary

from algorithms.foreign.methods import stored_method
from algorithms.formats.lectures import Lecture
from algorithms.formats.scenes import Detector, Scene
from algorithms.formats.truth import Truth
from algorithms.pipeline import ModelEntry, Run, Source
from algorithms.pipeline.parameters import unknown
from algorithms.registry import get_method, method_names

# The scenes that are kept ready share one copy of each model.
_in_use = WeakValueDictionary[tuple[int, str], Source]()


def run_of(lecture: Lecture, detector: Detector, sources: Mapping[str, object]) -> Run:
    method = stored_method(detector.method, detector.code)
    sources = {name: source for name, source in sources.items() if name != "model"}
    if (models := method.models) and (name := detector.model or models.default):
        if name in detector.model_files:
            name = str(lecture.model_path(detector))
        elif detector.model and name not in (known := [entry.name for entry in models.entries()]):
            raise unknown("model", name, known)  # Never a path on this computer.
        key = id(method), str(models.locate(name))
        sources["model"] = _in_use[key] = _in_use.get(key) or models.load(name)
    return Run(method, sources, detector.settings)


def truth_of(scene: Scene) -> Truth | None:
    if (boxes := scene.boxes.get("truth")) is None:
        return None
    difficult, crowd = [b.difficult for b in boxes], [b.crowd for b in boxes]
    return Truth.of([b.box for b in boxes], [b.label for b in boxes], difficult, crowd)


def missing_models(lecture: Lecture) -> list[ModelEntry]:
    """Worker thread. Give what must be fetched before all the scenes can be shown."""
    missing: dict[str, ModelEntry] = {}
    wanted = {(each.method, each.model) for scene in lecture.scenes for each in scene.detectors}
    for name, model in wanted:
        models = get_method(name, labs=True).models if name in method_names(labs=True) else None
        for entry in models.entries() if models else ():
            if models and entry.name == (model or models.default):
                missing |= {each.name: each for each in entry.missing if each.download}
    return [missing[name] for name in sorted(missing)]
