"""resources/history.toml, as plain data."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from algorithms.formats.folders import RESOURCES

_ERA_ROLES = ("tint1", "tint4", "tint2", "tint3", "neutral")


@dataclass(frozen=True)
class Entry:
    name: str
    year: int
    paper: str
    solved: str
    idea: str
    left: str
    link: str  # "method:step", or "method"
    era: str
    role: str  # The colour of its era.


@dataclass(frozen=True)
class Cell:
    text: str
    link: str
    stressed: bool


@dataclass(frozen=True)
class Table:
    name: str
    about: str
    columns: list[str]
    rows: Mapping[str, list[Cell]]


@dataclass(frozen=True)
class Reference:
    short: str
    title: str
    url: str
    hardware: str
    unit: str  # Of its speeds: fps, ms or s.
    note: str

    def seconds(self, speed: float) -> float:
        return {"fps": 1 / speed, "ms": speed / 1e3, "s": speed}[self.unit]


@dataclass(frozen=True)
class Figure:
    name: str
    accuracy: float  # per cent
    speed: float  # as its source gives it
    series: str
    entry: Entry
    source: Reference


@dataclass(frozen=True)
class Benchmark:
    """One data set and one metric: the figures that may share a plot."""

    name: str
    metric: str
    figures: list[Figure]


@dataclass(frozen=True)
class Measured:
    data: str
    command: str
    accuracy: Mapping[str, Mapping[str, float]]  # method -> "map" or "person" -> per cent


@dataclass(frozen=True)
class Content:
    entries: Mapping[str, Entry]  # era by era
    tables: Mapping[str, Table]
    benchmarks: Mapping[str, Benchmark]
    measured: Measured


@cache
def read_history() -> Content:
    text = tomllib.loads((RESOURCES / "history.toml").read_text("utf-8"))
    entries = {
        entry["name"]: Entry(**entry, era=era["name"], role=role)
        for era, role in zip(text["eras"], _ERA_ROLES, strict=True)
        for entry in era["entries"]
    }
    sources = {key: Reference(**source) for key, source in text["sources"].items()}
    return Content(
        entries,
        {table["name"]: _table(**table) for table in text["tables"]},
        {each["name"]: _benchmark(each, entries, sources) for each in text["benchmarks"]},
        Measured(**text["measured"]),
    )


def _table(name: str, about: str, columns: list[str], rows: list[list[Any]]) -> Table:
    cells = {
        heading: [Cell(text, link, bool(mark)) for text, link, *mark in row]
        for heading, *row in rows
    }
    return Table(name, about, columns, cells)


def _benchmark(
    text: Mapping[str, Any], entries: Mapping[str, Entry], sources: Mapping[str, Reference]
) -> Benchmark:
    figures = []
    for series in text["series"]:
        entry, source = entries[series["entry"]], sources[series["source"]]
        for name, accuracy, speed in series["points"]:
            figures.append(
                Figure(name, accuracy, speed, series.get("name", entry.name), entry, source)
            )
    return Benchmark(text["name"], text["metric"], figures)
