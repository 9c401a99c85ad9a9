"""The HTML file: every scene as plain markup, and beside it what the script needs to move it."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import groupby
from pathlib import Path

from algorithms.formats.files import atomic_write
from algorithms.formats.folders import RESOURCES
from gui.tools.export.web.album import Album
from gui.tools.export.web.film import Film, Frame
from gui.tools.export.web.markup import Markup, joined, paragraph, tag
from gui.views.theme import ROLES, theme

_SURFACES = "window", "panel", "raised", "border", "text", "muted"


@dataclass(frozen=True)
class Question:
    text: str
    backdrop: Frame  # Shown with it, in place of the scene.
    choices: Sequence[str] = ()
    answer: int | None = None


@dataclass(frozen=True)
class WebScene:
    title: str
    text: str
    film: Film
    _: KW_ONLY
    section: str = ""
    spare: bool = False  # Do the builds' sentences stand in for the text, on a screen?
    build: int = 0  # The one that it opens on.
    question: Question | None = None
    notes: str = ""


def write_page(path: Path, title: str, scenes: Sequence[WebScene], album: Album) -> None:
    script = (RESOURCES / "web" / "page.js").read_text("utf-8")
    style = _colours() + (RESOURCES / "web" / "page.css").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
        f"script-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    )
    head = (
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", name="referrer", content="no-referrer"),
        tag("meta", http_equiv="X-DNS-Prefetch-Control", content="off"),
        tag("meta", name="generator", content="detscope"),
        tag("title", title),
        Markup('<link rel="icon" href="data:,">'),
        tag("style", Markup(style)),
    )
    body = (
        tag("header", tag("h1", title), _contents(scenes)) if len(scenes) > 1 else "",
        tag("main", *(_scene(n + 1, each, len(scenes) > 1) for n, each in enumerate(scenes))),
        Markup((RESOURCES / "web" / "controls.html").read_text("utf-8")),
        album.markup(),
        tag("script", Markup(script)),
    )
    page = tag("html", tag("head", *head), tag("body", *body), lang="en")
    with atomic_write(path) as temporary:
        temporary.write_bytes(f"<!doctype html>\n{page}\n".encode())


def _colours() -> str:
    inks = "".join(f"--{name}:{theme.ink(name)};" for name in (*_SURFACES, *ROLES))
    scheme = "dark" if theme.dark else "light"
    tints = (f"[data-role={role}]{{color:var(--{role})}}" for role in (*ROLES, "text", "muted"))
    paper = "" if theme.dark else "@media print{:root{--window:#fff}}"
    root = f":root{{{inks}--mark:{theme.mark('current')};color-scheme:{scheme}}}"
    return f"{root}{paper}{''.join(tints)}\n"


def _contents(scenes: Sequence[WebScene]) -> Markup:
    parts: list[str] = []
    for section, group in groupby(enumerate(scenes, 1), lambda each: each[1].section):
        links = [
            tag("li", tag("a", scene.title or f"Scene {n}", href=f"#scene-{n}"), value=n)
            for n, scene in group
        ]
        parts += [paragraph(section, "section"), tag("ol", *links)]
    return tag("details", tag("summary", "Contents"), tag("nav", *parts, aria_label="Scenes"))


def _scene(number: int, scene: WebScene, numbered: bool) -> Markup:
    film, question, name = scene.film, scene.question, f"scene-{number}"
    link = tag("a", f"{number}.", href=f"#{name}", title="A link to this scene")
    heading = (link, " ", scene.title) if numbered else (scene.title,)
    notes = tag("aside", tag("h3", "Notes"), paragraph(scene.notes, "text"))
    return tag(
        "section",
        tag("h2" if numbered else "h1", *heading, id=f"{name}-title", tabindex=-1),
        _question(question) if question else "",
        paragraph(scene.text, "text spare" if scene.spare else "text"),
        tag("div", film.filled(film.own), class_="body"),
        notes if scene.notes else "",
        id=name,
        aria_labelledby=f"{name}-title",
        data_build=scene.build,
        data_film=film.packed(question.backdrop if question else None),
    )


def _question(question: Question) -> Markup:
    choices = [
        tag("li", tag("button", each, type="button", data_right=n == question.answer and "yes"))
        for n, each in enumerate(question.choices)
    ]
    parts = paragraph(question.text, "asked"), tag("ol", *choices) if choices else ""
    return tag("div", joined(parts), tag("p", class_="verdict"), class_="question")
