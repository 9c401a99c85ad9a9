"""Reads format 1 of `lecture.json`, which detscope 0.1.0 wrote, into today's fields."""

# Format 1 lists a scene's zooms in the order of 0.1.0's canvases. These are today's names for
# them, in that order, so renaming a canvas means renaming it here. "" stands for one that could not
# be zoomed, or is gone; those that zoomed together each stored the zoom, so any survivor has it.
# In every other step, all that could be zoomed moved with the first canvas, the picture.
_CANVASES: dict[tuple[str, str], tuple[str, ...]] = {
    ("overview", "input"): (),
    ("viola-jones", "pyramid"): ("levels", "picture"),
    ("viola-jones", "integral"): ("pixels", "table"),
    ("viola-jones", "scan"): ("picture", "patch"),
    ("viola-jones", "rejections"): ("depths", "survivors"),
    ("viola-jones", "window"): ("picture", "tiles", "patch"),
    ("hog", "blocks"): ("picture", "", "descriptor"),
    ("hog", "template"): ("positive", "negative", "fit"),
    ("hog", "pyramid"): ("levels", "picture"),
    ("hog", "scores"): ("picture", "", "cells"),
    ("dpm", "pyramid"): ("picture", "coarse", "fine"),
    ("dpm", "filters"): ("", "root", "parts", "costs"),
    ("dpm", "transform"): ("picture", "spread"),
    ("dpm", "scores"): ("", "figure", "picture"),
    ("dpm", "parts"): ("close_up", "picture"),
    ("dpm", "boxes"): ("close_up", "picture"),
    ("dpm", "training"): ("filters", "picture"),
    ("sift", "octaves"): ("contact", "large"),
    ("sift", "differences"): ("contact", "large"),
    ("sift", "orientation"): ("picture", "patch"),
    ("sift", "second"): ("first", "second"),
    ("sift", "neighbours"): ("pair",),
    ("sift", "matching"): ("pair",),
    ("sift", "ransac"): ("pair",),
    ("sliding-cnn", "windows"): ("picture", "patch"),
    ("sliding-cnn", "scores"): ("picture", "patch"),
    ("rcnn", "warps"): ("picture", "patch"),
    ("rcnn", "features"): ("picture", "patch", "chosen", "", "", "vector"),
    ("fast-rcnn", "features"): ("picture", "chosen", "", "filters"),
    ("fast-rcnn", "shared_map"): ("", "fine", "coarse", "mixed"),
    ("fast-rcnn", "pooling"): ("picture", "cells", "pooled"),
    ("faster-rcnn", "features"): ("picture", "chosen", "", "filters"),
    ("faster-rcnn", "shared_map"): ("", "fine", "coarse", "mixed"),
    ("faster-rcnn", "pooling"): ("picture", "cells", "pooled"),
    ("mask-rcnn", "features"): ("picture", "chosen", "", "filters"),
    ("mask-rcnn", "shared_map"): ("", "fine", "coarse", "mixed"),
    ("mask-rcnn", "align"): ("picture", "", "", "rounded", "sampled"),
    ("mask-rcnn", "masks"): ("picture", "patch", "small"),
    ("mask-rcnn", "pasted"): ("picture", "stretched"),
    ("yolo", "grid"): ("picture", "square"),
    ("yolo", "anchors"): (),
    ("ssd", "features"): ("picture", "chosen", "", "filters"),
    ("retinanet", "features"): ("picture", "chosen", "", "filters"),
    ("retinanet", "pyramid"): ("picture", "diagram"),
    ("retinanet", "scales"): ("table",),
    ("detr", "features"): ("picture", "chosen", "", "filters"),
    ("detr", "predictions"): ("picture", "close_up"),
    ("adaboost", "samples"): ("faces", "others", "close_up"),
    ("adaboost", "pool"): (),
    ("adaboost", "boosting"): ("", "samples"),
    ("adaboost", "committee"): ("mistakes",),
    ("cascade", "faces"): ("faces", "copies", "scenes"),
    ("cascade", "building"): ("negatives",),
    ("svm", "points"): (),
    ("svm", "similarity"): (),
    ("svm", "smo"): (),
    ("svm", "margin"): (),
    ("hog-training", "examples"): ("windows", "chosen"),
    ("hog-training", "emergence"): ("template",),
    ("hog-training", "mining"): ("gallery",),
    ("latent-svm", "scatter"): (),
    ("latent-svm", "witnesses"): (),
    ("latent-svm", "root"): ("figures", "filters"),
    ("latent-svm", "alternation"): ("figures", "filters"),
}

# Where those canvases are now in a step's detailed view: the field of the selection that opens it.
DETAILED_BY: dict[tuple[str, str], str] = {
    ("hog", "blocks"): "blocks.detail",
    ("dpm", "filters"): "filters.detail",
    ("dpm", "transform"): "transform.detail",
    ("dpm", "scores"): "scores.detail",
    ("dpm", "parts"): "parts.detail",
    ("dpm", "boxes"): "parts.detail",
    ("sift", "differences"): "differences.detail",
    ("fast-rcnn", "shared_map"): "shared_map.detail",
    ("faster-rcnn", "shared_map"): "shared_map.detail",
    ("mask-rcnn", "shared_map"): "shared_map.detail",
    ("retinanet", "scales"): "scales.detail",
    ("latent-svm", "alternation"): "objective.detail",
}


def canvases_of(method: str, step: str) -> tuple[str, ...]:
    return _CANVASES.get((method, step), ("picture",))


def migrated(scene: object) -> object:
    """Every scene was a step, and its `note` was the caption. That stays plain text.

    What is malformed is passed on, for validation to name.
    """
    if not isinstance(scene, dict):
        return scene
    fields = {"caption" if name == "note" else name: value for name, value in scene.items()}
    if isinstance(zooms := scene.get("zooms"), list):
        place = str(scene.get("method")), str(scene.get("step"))
        names, selection = canvases_of(*place), scene.get("selection", {})
        padded = zooms + zooms[-1:] * len(names)  # Canvases beyond the last zoom took that one.
        fields["zooms"] = {name: zoom for name, zoom in zip(names, padded, strict=False) if name}
        zoomed = any(isinstance(zoom, list) and zoom[:1] != [1] for zoom in zooms)
        if zoomed and place in DETAILED_BY and isinstance(selection, dict):
            fields["selection"] = selection | {DETAILED_BY[place]: True}
    return fields
