"""Links into the lessons: "method:step", or "method" for its diagram."""

from collections.abc import Callable

from gui.shell.lesson import lesson_text
from gui.shell.opening import Request
from gui.shell.outline import DIAGRAM


def describe_link(link: str) -> str:
    method, _, step = link.partition(":")
    text = lesson_text(method)
    return f"{text.title} › {text.steps[step].title}" if step else text.title


def request_for(link: str, then: Callable[[], None] | None = None) -> Request:
    method, _, step = link.partition(":")
    return Request(method, step=step or DIAGRAM, then=then)
