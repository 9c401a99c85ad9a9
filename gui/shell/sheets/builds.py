"""Builds: what each press of the clicker brings in, and its sentence. They are plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from string import Formatter

from gui.shell.sheets.sheet import Sheet, Table, parts_of
from gui.views import Later, Layer
from gui.views.formula import terms_of

LATEX, FORMULA, PLAY, POINT = "latex", "formula", "play", "point"
_ONE_BY_ONE = 5  # Of more panels than this, the first comes alone and the others together.


@dataclass(frozen=True)
class Build:
    brings: tuple[str, ...]  # Parts, the cues of `Later` layers, LATEX, `term(n)` and PLAY.
    sentence: str = ""


def term(index: int) -> str:
    return f"term{index + 1}"


def builds_of(sheet: Sheet, script: Mapping[str, str]) -> tuple[Build, ...]:
    """`script` maps names, between commas, to a sentence. The last build brings all that is left.

    A line for which this sheet has nothing is passed over, as when the result is empty.
    """
    left, every_term = _to_come(sheet), _terms(sheet)
    known = {*left, *_always_known(sheet)}
    builds = []
    for line, sentence in (script or _plain_script(sheet)).items():
        if names := [name for name in names_in(line) if name in known]:
            terms = every_term if FORMULA in names else []
            brings = [name for name in names if name not in (FORMULA, POINT)]
            brings += [name for name in left if name in terms and name not in brings]
            left = [name for name in left if name not in brings]
            builds.append(Build(tuple(brings), _filled(sentence, sheet.facts)))
    last = builds.pop() if builds else Build(())
    return *builds, replace(last, brings=(*last.brings, *left))


def hidden_at(builds: Sequence[Build], index: int) -> frozenset[str]:
    later = {name for build in builds[index + 1 :] for name in build.brings}
    return frozenset(later.difference(*(build.brings for build in builds[: index + 1])))


def names_in(line: str) -> list[str]:
    return [name.strip() for name in line.split(",")]


def names_on(sheet: Sheet) -> set[str]:
    """Give all that a script may name for this sheet."""
    return {*_to_come(sheet), *_always_known(sheet)}


def _always_known(sheet: Sheet) -> list[str]:
    able = {POINT: True, FORMULA: bool(sheet.formula), PLAY: sheet.timeline is not None}
    return [*sheet.parts, *(name for name in able if able[name])]


def _to_come(sheet: Sheet) -> list[str]:
    return [*sheet.order, *_cues(sheet), *([LATEX] if sheet.latex else []), *_terms(sheet)]


def _terms(sheet: Sheet) -> list[str]:
    return [term(index) for index in range(len(terms_of(sheet.formula)))]


def _cues(sheet: Sheet) -> list[str]:
    layers = [each for name in sheet.order for each in sheet.panels[name].layers]
    cued = [layer for layer in layers if type(layer) is Later]
    return list(dict.fromkeys(cue for layer in cued for cue in _cues_of(layer)))


def _cues_of(layer: Layer | None) -> list[str]:
    return [*_cues_of(layer.before), layer.cue] if isinstance(layer, Later) else []


def _plain_script(sheet: Sheet) -> dict[str, str]:
    lines = list(sheet.order)
    if isinstance(sheet.layout, Table):
        rows = ([part.name for part in parts_of(row)] for row, _ in sheet.layout.items)
        lines = [",".join(row) for row in rows if sheet.panels.keys() & row]
    elif len(lines) > _ONE_BY_ONE:
        lines = [lines[0], ",".join(lines[1:])]
    return dict.fromkeys((*lines, *_to_come(sheet)[len(sheet.order) :]), "")


class _Sentences(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        text = format(value, format_spec)
        return text.replace("-", "−") if isinstance(value, Real) else text


def _filled(sentence: str, facts: Mapping[str, object]) -> str:
    """Without one of its facts a sentence is left out: it might not be true."""
    try:
        return _Sentences().vformat(sentence, (), facts)
    except KeyError:
        return ""
