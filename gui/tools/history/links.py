"""Links into the lessons: "method:step", or "method" for its diagram."""

from PySide6.QtWidgets import QWidget

from gui.shell.lesson import lesson_text
from gui.shell.outline import DIAGRAM
from gui.shell.workspace import Workspace
from gui.tools.widgets import step_aside


def describe_link(link: str) -> str:
    method, _, step = link.partition(":")
    text = lesson_text(method)
    return f"{text.title} › {text.steps[step].title}" if step else text.title


def follow_link(workspace: Workspace, tool: QWidget, link: str) -> None:
    """The tool stays until the lesson is there: the user may yet decline to fetch its model."""
    method, _, step = link.partition(":")
    workspace.open(method=method, step=step or DIAGRAM, then=lambda: step_aside(tool, "the story"))
