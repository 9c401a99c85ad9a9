"""Results go to standard output; progress and messages go to standard error."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from algorithms.pipeline import Monitor
from algorithms.pipeline.progress import Progress

BAD_INPUT = 2  # The exit status.
_GAP = "   "  # between columns, as rich leaves it
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")  # A cell may have several lines.


def as_plain(text: object) -> str:
    """Spell out control characters, with which a label or a file's name could steer a terminal."""
    return _CONTROLS.sub(lambda found: repr(found[0])[1:-1], str(text))


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Cells are plain text, whatever markup they look like, and are never cut short."""
    from rich import box  # It is slow to import, and --json does without.
    from rich.cells import cell_len, set_cell_size
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    console = Console(width=None if sys.stdout.isatty() else 1000)
    cells = [[as_plain(cell) for cell in row] for row in (headers, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    columns = [Column(Text(header), overflow="fold") for header in cells[0]]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    lines = [_GAP.join(map(set_cell_size, row, widths)) for row in cells[1:]]
    if lines and cell_len(lines[0]) <= console.width and not any("\n" in line for line in lines):
        # Nothing is folded, so rich need draw only the head. It takes 0.1 s for 1,000 rows.
        for column, width in zip(columns, widths, strict=True):
            column.min_width = width
        console.print(table)
        print("\n".join(lines))
        return
    for row in cells[1:]:
        table.add_row(*map(Text, row))
    console.print(table)


def say(message: object) -> None:
    print("detscope:", as_plain(" ".join(str(message).splitlines())), file=sys.stderr, flush=True)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show what the enclosed work reports: as a bar on a terminal, else a line every tenth."""
    from rich.console import Console
    from rich.progress import Progress as ProgressBar
    from rich.text import Text

    console = Console(stderr=True)
    with ProgressBar(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1)
        tenths = 0

        def show(progress: Progress) -> None:
            nonlocal tenths
            bar.update(task, completed=progress.fraction, description=Text(progress.message).markup)
            if not console.is_terminal and int(progress.fraction * 10) != tenths:
                tenths = int(progress.fraction * 10)
                say(f"{progress.fraction:.0%} {progress.message}")

        with Monitor(on_progress=show).watching():
            yield
