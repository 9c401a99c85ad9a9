"""How the model is read and why, with a menu to overrule each choice."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from algorithms.boxes.result import RESULT
from algorithms.foreign.onnx.memory import remember_choices, remember_names
from algorithms.foreign.onnx.model import MODEL
from algorithms.foreign.onnx.network import describe_shape
from algorithms.foreign.onnx.reading import AUTO, CHOICES, Tried
from algorithms.foreign.onnx.stages import NETWORK, NORMALISATION, READING, Setup
from algorithms.pipeline import Choice, InputError, Run
from gui.lessons.shared.detail import Detail
from gui.lessons.shared.marks import detection_boxes, tally
from gui.lessons.shared.networks.bars import named_bars
from gui.shell.sheets import (
    Button,
    Column,
    Item,
    Menu,
    Options,
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    Text,
    picture_of,
)
from gui.shell.workers import error_text
from gui.state.actions import AskForFile, OnWorker, Open, Reply, SetParameters
from gui.state.selection import LIVE, Selection
from gui.views import Axis, number, plural, tint

_TITLES = dict(zip(CHOICES, ("Layout", "Fit", "Channels", "Values"), strict=True))
_MOST_SHAPES = 3
_MOST_NAMES = 3
_DETAIL = Detail("reading", "the reasons")


def remember(run: Run) -> None:
    """A choice that the model cannot run with is not kept: the file would not open again."""
    try:
        run[READING]
    except InputError:
        return
    remember_choices(run[MODEL].network, run.settings)


def shape_text(shape: Sequence[int]) -> str:
    return describe_shape(shape).replace("x", " × ")


def buttons_for(run: Run, name: str) -> Options:
    """One of the choices, beside the step that it changes."""
    options, now = {each: each for each in _options(run, name)}, str(run.settings[name])
    return Options(name, _TITLES[name], options, now, lambda value: SetParameters({name: value}))


def _options(run: Run, name: str) -> Sequence[str]:
    parameter = run.method.parameters[name]
    assert isinstance(parameter, Choice)
    return parameter.options


def _sheet(run: Run, selection: Selection) -> Sheet:
    try:
        setup, found = run[READING], run[RESULT].shown
    except InputError as error:
        return _unread(run, error)
    layers = picture_of(run, 0.1), detection_boxes(found, name="")
    picture = PictureCanvas("picture", f"Read like this, it finds {tally(found)}", *layers)
    switch = _DETAIL.button(selection)
    if _DETAIL.wanted(selection):
        layout: Item = _reasons(run, setup, picture, switch)
    else:
        misread = [] if selection[LIVE] else _misread(run, setup)
        buttons = Row(_names_button(run), *_ways_back(run), None, switch)
        layout = Column((Row(picture, *misread), 1), _menus(run, setup), buttons)
    return Sheet(layout, _formula(run, setup), facts={"found": tally(found)})


def _misread(run: Run, setup: Setup) -> list[PictureCanvas]:
    """What the model finds with another range of values, if it can take one."""
    other = "0..1" if setup.reading.normalisation.value == "0..255" else "0..255"
    try:
        found = run.changed({"normalisation": other})[RESULT].shown
    except InputError:
        return []
    layers = picture_of(run, 0.1), detection_boxes(found, name="")
    return [PictureCanvas("misread", f"With values {other} instead: {tally(found)}", *layers)]


def _menus(run: Run, setup: Setup) -> Row:
    columns = [
        Column(
            Row(Text(f"{name}.title", _TITLES[name], "caption"), (_menu(run, name, auto), 1)),
            Text(f"{name}.why", chosen.why, wrap=True, shown=run.settings[name] != AUTO),
        )
        for (name, chosen), auto in zip(setup.reading.choices.items(), setup.automatic, strict=True)
    ]
    return Row(*columns, spacing=14, fixed=True)


def _reasons(run: Run, setup: Setup, picture: PictureCanvas, switch: Button) -> Row:
    choices = zip(setup.reading.choices.items(), setup.automatic, strict=True)
    lines = [_line(name, _menu(run, name, auto), chosen.why) for (name, chosen), auto in choices]
    trials = trial_bars(setup.reading.tried, setup.reading.normalisation.value)
    right = Column((picture, 5), (trials, 2 + len(setup.reading.tried) // 2))
    spaced = [each for line in (*lines, _names(run, setup)) for each in (line, None)]
    left = Column(None, *spaced, Row(*_ways_back(run), None, switch), spacing=2)
    return Row((left, 3), (right, 2), spacing=12)


def _unread(run: Run, error: InputError) -> Sheet:
    """The menus stay, because they are the way on."""
    path, automatic = run[MODEL].network.path, ""
    with suppress(InputError):
        automatic = run[MODEL].reading().layout.value
    text = error_text(error).removeprefix(f"{path}: ")
    text = re.sub(r"(name another with )?--set layout=NAME", "choose its layout below", text)
    left = Column(
        Text("problem.title", f"{path.name} cannot be read like this", "title", wrap=True),
        Text("problem", f"{text[:1].upper()}{text[1:]}.", "body", wrap=True),
        _line(
            "layout", _menu(run, "layout", automatic), "One that fits is remembered for this file."
        ),
        None,
        Row(*_ways_back(run), None),
        spacing=14,
    )
    picture = PictureCanvas("picture", "No boxes, in place of wrong ones", picture_of(run, 0.3))
    formula = "To decode the outputs yourself, write a function: File › Open your own detector…"
    return Sheet(Row((left, 3), (picture, 2), spacing=12), formula)


def _line(name: str, control: Item, why: str) -> Row:
    title = Text(f"{name}.title", _TITLES.get(name, "Classes"), "caption", wrap=True)
    return Row((title, 4), (control, 7), (Text(f"{name}.why", why, wrap=True), 14), spacing=10)


def _menu(run: Run, name: str, automatic: str) -> Menu:
    values = _options(run, name)
    texts = [f"{AUTO}: {automatic or 'unknown'}" if each == AUTO else each for each in values]
    index = values.index(str(run.settings[name]))
    return Menu(name, _TITLES[name], texts, index, lambda at: SetParameters({name: values[at]}))


def _names_button(run: Run) -> Button:
    def load(file: Path) -> Reply:
        run[MODEL].named_from(file).remember_names()
        return _reopened(run)

    suffixes = ".txt", ".names", ".yaml", ".yml"
    ask = AskForFile("Class names", "Lists", suffixes, lambda file: OnWorker(lambda: load(file)))
    tip = "A text file with a name on each line, or a data.yaml"
    return Button("names", "Load names…", ask, tip)


def _names(run: Run, setup: Setup) -> Row:
    listed = ", ".join(name[:24] for name in setup.labels[:_MOST_NAMES])
    if len(setup.labels) > _MOST_NAMES:
        listed += f" and {len(setup.labels) - _MOST_NAMES:,} more"
    why = setup.labels_why.replace("give them with --model-names", "load them from a file")
    return _line("names", _names_button(run), f"{listed}. {why}" if listed else why)


def _ways_back(run: Run) -> tuple[Button, Button]:
    def forget_names() -> Reply:
        remember_names(run[MODEL].network, {})
        return _reopened(run)

    chosen = any(run.settings[name] != AUTO for name in CHOICES)
    named = run[MODEL].names and "metadata" not in run[MODEL].names_from
    automatic = SetParameters(dict.fromkeys(CHOICES, AUTO))
    return (
        Button("forget", "Forget my choices", automatic, shown=chosen),
        Button("forget_names", "Forget my names", OnWorker(forget_names), shown=bool(named)),
    )


def _reopened(run: Run) -> Open:
    return Open(model=run.sources[MODEL].name, settings=run.settings)


def trial_bars(tried: Sequence[Tried], used: str) -> Plot:
    bars = [
        (
            f"{each.normalisation}: {number(each.agreement, 2)}, with {plural(each.boxes, 'box')}",
            each.agreement,
            "current" if each.normalisation == used else "neutral",
        )
        for each in tried
    ]
    return named_bars("trials", "Trials: agreement with the mirror image", bars, Axis("", (0, 1)))


def _formula(run: Run, setup: Setup) -> str:
    passed, given = run[NETWORK], run[NORMALISATION].tensor
    outputs = [passed.tensors[name] for name in passed.network.outputs if name in passed.tensors]
    shapes = ", ".join(tint(shape_text(each.shape), "tint2") for each in outputs[:_MOST_SHAPES])
    if len(outputs) > _MOST_SHAPES:
        shapes += f" and {len(outputs) - _MOST_SHAPES} more"
    return (
        f"{tint(shape_text(given.shape), 'tint1')} {given.dtype} → "
        f"{tint(passed.network.path.name, 'text')} → {shapes}<br>"
        f"read as {tint(setup.reading.family.title, 'current')}"
    )


READING_PAGE = Page(_sheet, selection=(_DETAIL.field,))
