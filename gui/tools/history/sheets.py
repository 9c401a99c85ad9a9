"""History's topics as sheets, for a lecture."""

from collections.abc import Iterable, Sequence
from functools import partial
from html import escape

from algorithms.pipeline import Run
from algorithms.pipeline.parameters import unknown
from gui.shell.lesson import StepText
from gui.shell.sheets import Canvas, Page, Plot, Row, Sheet, playhead
from gui.state.selection import Field, Selection, frame_of
from gui.tools.history.content import Benchmark, Table, read_history
from gui.tools.history.points import MEASURES, accuracy_plot, our_row, published_row
from gui.views import Axis, Label, Layer, Points
from gui.views.formula import duration
from gui.views.prose import Prose

TOPIC = Field[str]("topic", "")  # An entry, a table, a benchmark, or a key of MEASURES.
SECONDS = Field[dict[str, float]]("seconds", {})  # Our methods' times, as they were measured.
FRAME = frame_of("history")
_STORY = {"The problem": "story", "The idea": "idea", "What it left": "left"}  # and their cues


def page_on(topic: str) -> tuple[Page, StepText]:
    content, builds = read_history(), {}
    if table := content.tables.get(topic):
        sheet, title, text = partial(_table_sheet, table), table.name, table.about
    elif benchmark := content.benchmarks.get(topic):
        sheet, title = partial(_published_sheet, benchmark), "Accuracy and speed, as published"
        text = "The hardware and the training data differ between sources: small gaps mean little."
    elif topic in MEASURES:
        sheet, title = partial(_our_sheet, topic), "Accuracy of our models"
        text = (
            f"VOC 2007's AP on {content.measured.data}. Our backbones and training are not the "
            "papers', so these figures and the published ones cannot be compared."
        )
    elif topic in content.entries or not topic:
        sheet, title, text = partial(_timeline_sheet, topic), "Twenty years of detection", ""
        builds = {"years,story": "", "idea": "", "left": ""}
    else:
        topics = [*content.entries, *content.tables, *content.benchmarks, *MEASURES]
        raise unknown("topic of History", topic, topics)
    page = Page(sheet, selection=(TOPIC, SECONDS, FRAME))
    return page, StepText("History", title, text, "", builds=builds, sliders=())


def _timeline_sheet(topic: str, run: Run, selection: Selection) -> Sheet:
    entries = sorted(read_history().entries.values(), key=lambda entry: entry.year)
    start = next((at for at, entry in enumerate(entries) if entry.name == topic), 0)
    timeline = playhead(selection, "history", len(entries), "method", default=start, rate=0.5)
    chosen, first, last = entries[timeline.index], entries[0].year, entries[-1].year
    layers: list[Layer] = [Points((chosen.year, timeline.index), "current", size=17)]
    for row, entry in enumerate(entries):
        late, here = entry.year > (first + last) / 2, entry is chosen
        layers += [
            Points((entry.year, row), entry.role, size=10, name=entry.era),
            Label(
                entry.year + (-0.45 if late else 0.45), row, entry.name,
                "current" if here else "text", anchor=(float(late), 0.5), bold=here,
            ),
        ]  # fmt: skip
    ticks = {float(year): str(year) for year in range(first, last + 1) if year % 5 == 0}
    years = Plot(
        "years", "The methods by year", *layers,
        x=Axis("", (first - 1, last + 1), ticks), y=Axis("", (-0.7, len(entries) - 0.3), {-9: ""}),
        click=lambda point: timeline.seek(min(max(round(point[1]), 0), len(entries) - 1)),
    )  # fmt: skip
    parts = zip(_STORY, (chosen.solved, chosen.idea, chosen.left), strict=True)
    blocks = tuple(f"<p><strong>{name}</strong><br>{escape(text)}</p>" for name, text in parts)
    story = Prose(blocks, size=1.2).block_by_block(list(_STORY.values())[1:])
    card = Canvas("story", f"{chosen.name}, {chosen.year}", story, zoomable=False)
    return Sheet(Row(years, card, fixed=True), escape(chosen.paper), timeline)


def _table_sheet(table: Table, run: Run, selection: Selection) -> Sheet:
    rows = [
        [
            f"<b>{escape(': '.join(name.splitlines()))}</b>",
            *(
                f"<strong>{escape(cell.text)}</strong>" if cell.stressed else escape(cell.text)
                for cell in cells
            ),
        ]
        for name, cells in table.rows.items()
    ]
    return Sheet(_grid(["", *table.columns], rows))


def _published_sheet(benchmark: Benchmark, run: Run, selection: Selection) -> Sheet:
    rows = [published_row(figure) for figure in benchmark.figures]
    timeline = playhead(selection, "history", len(rows), "figure", rate=0.5)
    caption = f"On {benchmark.name}. Up and left is better."
    plot = accuracy_plot(caption, f"{benchmark.metric}, %", rows, timeline.index)
    name, accuracy, time, hardware, source = rows[timeline.index].cells
    line = f"{name}: {accuracy}% in {time}; hardware: {hardware} ({source})"
    return Sheet(plot, escape(line), timeline)


def _our_sheet(measure: str, run: Run, selection: Selection) -> Sheet:
    content, seconds, name = read_history(), selection[SECONDS], f"{MEASURES[measure]}, %"
    rows = [
        our_row(entry, figures[measure], seconds.get(entry.link))
        for entry in content.entries.values()
        if measure in (figures := content.measured.accuracy.get(entry.link, {}))
    ]
    if any(row.place for row in rows):
        slowest = duration(max(row.seconds or 0 for row in rows))
        return Sheet(accuracy_plot(f"Timed on one picture: up to {slowest}", name, rows))
    return Sheet(_grid(["Detector", name], (map(escape, row.cells[:2]) for row in rows)))


def _grid(headings: Sequence[str], rows: Iterable[Iterable[str]]) -> Canvas:
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    table = f'<table width="100%"><tr>{head}</tr>{body}</table>'
    return Canvas("table", "", Prose((table,), size=1.3), zoomable=False)
