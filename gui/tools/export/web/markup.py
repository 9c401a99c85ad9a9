"""Writing HTML. Whatever is not `Markup` is text, and is escaped."""

import html
import re
from collections.abc import Callable, Iterable, Mapping
from html.parser import HTMLParser

_EMPTY_TAGS = {"br", "hr", "img", "input", "meta"}
_HEADINGS = {"h1": "h3", "h2": "h3", "h3": "h4", "h4": "h5", "h5": "h6"}  # Under a scene's title.
_RICH_TAGS = {"a", "b", "br", "code", "em", "i", "s", "span", "strong", "sub", "sup"}
_RICH_TAGS |= {"blockquote", "hr", "li", "ol", "p", "pre", "ul", *_HEADINGS.values()}
_RICH_TAGS |= {"table", "tbody", "td", "th", "thead", "tr"}
_HARMLESS = {  # attributes, and their values
    "align": "center",
    "class": r"\w+",
    "href": r"(https?://|mailto:)\S+",
    "start": r"\d+",
    "style": "text-align:(left|center|right)",
}
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Markup(str):
    """HTML that we have made, and that may be written as it is."""


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def joined(parts: Iterable[str]) -> Markup:
    return Markup("".join(x if isinstance(x, Markup) else html.escape(printable(x)) for x in parts))


def tag(name: str, /, *content: str, **attributes: object) -> Markup:
    """`aria_label=` gives aria-label, and `class_=` class. None and False leave one out."""
    end = "" if name in _EMPTY_TAGS else f"{joined(content)}</{name}>"
    return Markup(_opening(name, attributes) + end)


def paragraph(text: str, style: str) -> Markup:
    return tag("p", text, class_=style) if text else Markup()


def rich(text: str, formula: Callable[[str, str], Markup] | None = None) -> Markup:
    """Keep the words, structure and tints of Qt's rich text, and nothing that runs or fetches.

    `formula` stands in for an image, given its address and its description.
    """
    reader = _Rich(formula)
    reader.feed(text)
    reader.close()
    return Markup("".join([*reader.parts, *(f"</{name}>" for name in reversed(reader.open))]))


class _Rich(HTMLParser):
    def __init__(self, formula: Callable[[str, str], Markup] | None) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.open: list[str] = []
        self._formula = formula

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given, name = {key: value or "" for key, value in attrs}, _HEADINGS.get(tag, tag)
        if name == "img" and self._formula:
            self.parts.append(self._formula(given["src"], given.get("alt", "")))
        elif name in _RICH_TAGS:
            kept = {
                "data-role" if key == "class" else key: value
                for key, value in given.items()
                if key in _HARMLESS and re.fullmatch(_HARMLESS[key], value)
            }
            self.parts.append(_opening(name, kept))
            self.open += [] if name in _EMPTY_TAGS else [name]

    def handle_endtag(self, tag: str) -> None:
        if self.open[-1:] == [_HEADINGS.get(tag, tag)]:
            self.parts.append(f"</{self.open.pop()}>")

    def handle_data(self, data: str) -> None:
        self.parts.append(joined([data]))


def _opening(name: str, attributes: Mapping[str, object]) -> str:
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{html.escape(printable(str(value)))}"'
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    return f"<{name}{written}>"
