"""resources/glossary.toml, and finding its terms in a lesson's text."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from algorithms.formats.folders import RESOURCES


@dataclass(frozen=True)
class Term:
    name: str
    text: str
    steps: Sequence[str]  # "lesson:step"
    also: Sequence[str] = ()
    only: Sequence[str] = ()  # lessons

    @property
    def spellings(self) -> list[str]:
        return [self.name.partition(" (")[0], *self.also]

    def link(self, lesson: str) -> str:
        """Give the step that shows it: one of this lesson's, if there is one."""
        return next((each for each in self.steps if each.startswith(f"{lesson}:")), self.steps[0])


@cache
def glossary() -> dict[str, Term]:
    entries = tomllib.loads((RESOURCES / "glossary.toml").read_text("utf-8"))
    return {name: Term(name, **entry) for name, entry in entries.items()}


def terms_in(text: str, lesson: str) -> Iterator[tuple[re.Match[str], Term]]:
    """Yield each term where it first stands. Of two that start at one place, the longer wins."""
    pattern, terms = _spellings(lesson)
    seen: set[str] = set()
    for match in pattern.finditer(text):
        term = terms.get(match[1]) or terms.get(match[1].lower())
        if term and term.name not in seen:
            seen.add(term.name)
            yield match, term


@cache
def _spellings(lesson: str) -> tuple[re.Pattern[str], dict[str, Term]]:
    general = [term for term in glossary().values() if not term.only]
    special = [term for term in glossary().values() if lesson in term.only]
    return _pattern(), {each: term for term in (*general, *special) for each in term.spellings}


@cache
def _pattern() -> re.Pattern[str]:
    """A part of a longer word is no term: there is no CNN in R-CNN."""
    spellings = {each for term in glossary().values() for each in term.spellings}
    options = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    return re.compile(rf"(?<![\w-])({options})(?:e?s)?(?![\w-])", re.IGNORECASE)
