"""A piece of a method for a student to write, and how to tell whether they got it right."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from algorithms.pipeline.arrays import Array
from algorithms.pipeline.parameters import Settings

Arguments = Mapping[str, Array | int | float]
Solution = Callable[..., Any]
Shape = tuple[int, ...]
# Calls a solution on several cases at once. Each result must have its shape, unless that is None.
Calls = Callable[[Sequence[Arguments], Sequence[Shape | None]], list[Array]]


@dataclass(frozen=True)
class StandIn:
    """How a solution takes the place of a stage, in any method that has that stage."""

    method: str  # One in which it shows well.
    replaces: Callable[..., object]
    stage: Callable[..., object]  # It takes `Calls`, and then what the replaced stage takes.
    settings: Settings = field(default_factory=dict)  # What suits it in that one.


@dataclass(frozen=True)
class Exercise:
    name: str  # With _ for -, it is the name of the student's function.
    title: str
    parameters: tuple[str, ...]  # Those of the function, in order.
    task: str  # The starter's docstring: what comes in, and exactly what must come out.
    solve: Solution  # Ours. It takes the same arguments.
    # Named inputs, the smallest first, given a small grey uint8 picture to make the last from.
    cases: Callable[[Array], Mapping[str, Arguments]]
    _: KW_ONLY
    step: str = ""  # The step whose lesson offers it.
    axes: tuple[str, ...] = ("row", "col")  # What the result's indices mean.
    planes: tuple[str, ...] = ()  # If the function returns several arrays: their names.
    # Parameters that take one box. A case holds a grid of them, (rows, cols, 4); the function is
    # called for each, and the numbers that it gives make up the result.
    per_box: tuple[str, ...] = ()
    tolerance: float = 1e-6
    # How far theirs is from ours, element by element, where that is not simply the gap.
    distance: Callable[[Array, Array], Array] | None = None
    # A hint -> a solution with that mistake. The hint shows if the student's result is the same.
    mistakes: Mapping[str, Solution] = field(default_factory=dict)
    stand_in: StandIn | None = None
    # `solve` for all boxes of a case at once, where a detector needs it for millions.
    solve_all: Solution | None = None

    @property
    def function(self) -> str:
        return self.name.replace("-", "_")

    def calls(self, arguments: Arguments) -> tuple[tuple[int, ...], Sequence[Sequence[object]]]:
        """Give the shape of the grid of calls, which is () for one call, and their arguments."""
        grid = np.shape(arguments[self.per_box[0]])[:-1] if self.per_box else ()
        return grid, [
            [
                np.asarray(arguments[name])[at] if name in self.per_box else arguments[name]
                for name in self.parameters
            ]
            for at in np.ndindex(grid)
        ]

    def answer(self, arguments: Arguments, solution: Solution | None = None) -> Array:
        if self.solve_all and solution is None:
            return np.asarray(self.solve_all(*(arguments[x] for x in self.parameters)), np.float64)
        grid, calls = self.calls(arguments)
        results = np.array([(solution or self.solve)(*call) for call in calls], np.float64)
        return results.reshape((*grid, *results.shape[1:]))
