"""Changes to a lecture's scenes. Each gives new ones, so the old serve for undo."""

from collections.abc import Collection, Mapping, Sequence

from algorithms.formats.scenes import Scene, StoredPicture, sections_of
from algorithms.registry import ENTRIES
from gui.shell.lesson import lesson_text

WORDS = {"section", "title", "caption", "notes", "question", "choices", "answer"}

Scenes = Sequence[Scene]


def changed(scene: Scene, **fields: object) -> Scene:
    return scene.model_copy(update=fields)


def section_around(scenes: Scenes, index: int) -> range:
    return next(places for _, places in sections_of(scenes) if index in places)


def in_section(scenes: Scenes, places: range, name: str) -> list[Scene]:
    """Without a name, they join the section before them."""
    name = name or (scenes[places.start - 1].section if places.start else "")
    return [changed(each, section=name) if at in places else each for at, each in enumerate(scenes)]


def inserted(scenes: Scenes, new: Scenes, at: int, section: str | None) -> list[Scene]:
    """With None for a section, they keep their own."""
    placed = new if section is None else [changed(each, section=section) for each in new]
    return [*scenes[:at], *placed, *scenes[at:]]


def moved(scenes: Scenes, rows: Collection[int], onto: int, after: bool) -> tuple[list[Scene], int]:
    """Put some scenes beside another, into its section. Also give the place of the first.

    Whole sections stay sections, unless they are put inside another.
    """
    rest = [each for at, each in enumerate(scenes) if at not in rows]
    gap, section = onto + after, section_around(scenes, onto)
    at = gap - sum(row < gap for row in rows)
    touched = {row for _, places in sections_of(scenes) if {*places} & {*rows} for row in places}
    whole = len(rows) > 1 and touched == {*rows} and gap in (section.start, section.stop)
    taken = [scenes[row] for row in sorted(rows)]
    return inserted(rest, taken, at, None if whole else scenes[onto].section), at


def on_picture(scene: Scene, model: Scene) -> Scene | None:
    """Redo a scene on another's picture, with its true boxes; None if that makes no sense.

    What was chosen on the old picture goes, and so does the answer, which may no longer hold.
    """
    needs_box = scene.kind == "why" and model.marked is None
    drawn = scene.boxes.keys() - {"truth"} or scene.method == "detections"
    if scene.kind not in ("step", "compare", "why") or needs_box or drawn:
        return None
    marks = {"marked": model.marked, "marked_class": model.marked_class}
    pictures: Mapping[str, StoredPicture] = {**scene.pictures, "picture": model.pictures["picture"]}
    truth = {role: model.boxes[role] for role in {"truth"} & scene.boxes.keys() & {*model.boxes}}
    return changed(
        scene, pictures=pictures, boxes=truth, selection={}, zooms={}, answer="",
        **(marks if scene.marked else {}),
    )  # fmt: skip


def name_of(scene: Scene) -> str:
    """For a list. It runs nothing, so a scene of an unknown method has its step's name."""
    if scene.title:
        return scene.title
    if scene.kind != "step":
        topic = scene.selection.get("topic") or scene.selection.get("view")
        return f"{_KINDS[scene.kind]}: {topic}" if topic else _KINDS[scene.kind]
    texts = lesson_text(scene.method).steps if scene.method in ENTRIES else {}
    return texts[scene.step].title if scene.step in texts else scene.step


_KINDS = {
    "text": "Text slide",
    "history": "History",
    "compare": "Comparison",
    "why": "Why not here?",
    "bench": "Bench",
    "video": "Video",
}
