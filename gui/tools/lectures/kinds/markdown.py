"""A text slide's Markdown as HTML of our own making. HTML in it stays text; nothing is fetched."""

import html
import re
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from algorithms.pipeline import InputError
from gui.views.typeset import typeset

# As in Pandoc, so that "$5 or $10" is no formula.
_FORMULA = re.compile(r"\$\$(.+?)\$\$|\$(?!\s)((?:\\.|[^$`\\])+?)(?<!\s)\$(?!\d)", re.DOTALL)


@dataclass(frozen=True)
class Parsed:
    blocks: tuple[str, ...]  # A rule, `---`, starts the next. See `Prose`.
    formulas: tuple[str, ...]
    pictures: tuple[tuple[str, str, int], ...]  # name, description, and the block that has it


def parse_markdown(text: str) -> Parsed:
    parser = MarkdownIt("commonmark", {"html": False, "xhtmlOut": False})
    parser.enable(["table", "strikethrough"]).disable("lheading")
    parser.inline.ruler.before("escape", "formula", _formula)
    groups: list[list[Token]] = [[]]
    formulas: list[str] = []
    pictures: list[tuple[str, str, int]] = []
    for token in parser.parse(text):
        if token.type == "hr" and token.level == 0:
            groups.append([])
            continue
        groups[-1].append(token)
        for child in token.children or ():
            if child.type == "image":
                name = parser.normalizeLinkText(str(child.attrs["src"]))
                pictures.append((name, child.content, len(groups) - 1))
                child.type, child.content = "text", ""
            elif child.type == "formula":
                if child.markup == "$$" and len(token.children or ()) == 1:
                    groups[-1][-2].attrSet("align", "center")
                child.type, child.content = "html_inline", _set(child, formulas)
    blocks = (parser.renderer.render(group, parser.options, {}) for group in groups)
    filled = tuple(re.sub(r"<p>\s*</p>\n", "", block) for block in blocks)
    return Parsed(filled, tuple(formulas), tuple(pictures))


def _formula(state: StateInline, silent: bool) -> bool:
    if not (match := _FORMULA.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("formula", "", 0)
        token.content, token.markup = match[1] or match[2], "$$" if match[1] else "$"
    state.pos = match.end()
    return True


def _set(formula: Token, formulas: list[str]) -> str:
    """One that cannot be set, as while it is being typed, stays as it was written."""
    source = html.escape(formula.content)
    try:
        formulas.append(typeset(formula.content, inline=formula.markup == "$"))
    except InputError:
        return f"<code>{formula.markup}{source}{formula.markup}</code>"
    return f'<img src="formula:{len(formulas) - 1}" alt="{source}">'
