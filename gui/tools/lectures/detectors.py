"""A scene's detectors and boxes, as the algorithms take them."""

from collections.abc import Mapping

from algorithms.foreign.methods import stored_method
from algorithms.formats.lectures import Lecture
from algorithms.formats.scenes import Detector, Scene
from algorithms.formats.truth import Truth
from algorithms.pipeline import ModelEntry, Run
from algorithms.pipeline.parameters import unknown
from algorithms.registry import get_method, method_names


def run_of(lecture: Lecture, detector: Detector, sources: Mapping[str, object]) -> Run:
    method = stored_method(detector.method, detector.code)
    sources = {name: source for name, source in sources.items() if name != "model"}
    if method.models and detector.model in detector.model_files:
        sources["model"] = method.models.load(str(lecture.model_path(detector)))
    elif method.models and detector.model:  # Never a path on this computer.
        known = [entry.name for entry in method.models.entries()]
        if detector.model not in known:
            raise unknown("model", detector.model, known)
        sources["model"] = method.models.load(detector.model)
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
