"""A detector in which a student's solution to an exercise replaces our stage."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import wraps
from pathlib import Path

import numpy as np

from algorithms.debugging.exercise_runner import run_student
from algorithms.pipeline import Array, Flag, InputError, Method, Step
from algorithms.pipeline.exercises import Arguments, Calls, Exercise, Shape

TIME_LIMIT = 120.0  # seconds, for each batch of calls
YOURS = Flag(
    "your_code",
    True,
    "Turn off to run our solution to the exercise in its place.",
    title="Use your code",
    main=True,
)


@dataclass(frozen=True)
class _Student:
    file: Path
    seconds: float
    # It may import other files, so no result of an earlier version counts as this one's.
    version: str = field(default_factory=lambda: uuid.uuid4().hex)


def can_host(method: Method, exercise: Exercise) -> bool:
    stand_in = exercise.stand_in
    return stand_in is not None and any(x.node.stage is stand_in.replaces for x in method.steps)


def with_solution(
    method: Method, exercise: Exercise, file: Path, seconds: float = TIME_LIMIT
) -> Method:
    """Give a method that calls the function in `file`, in a child process, for one of its steps."""
    if exercise.stand_in is None:
        raise InputError(f"{exercise.name} replaces no step of a detector")
    if not can_host(method, exercise):
        hint = f"try {exercise.stand_in.method}"
        raise InputError(f"{method.name} has no step that {exercise.name} can replace; {hint}")
    stand_in, student = exercise.stand_in, _Student(file.absolute(), seconds)

    @wraps(stand_in.stage)
    def stage(*inputs: object, your_code: bool, **parameters: object) -> object:
        calls = _their_calls(exercise, student) if your_code else our_calls(exercise)
        return stand_in.stage(calls, *inputs, **parameters)

    def replaced(step: Step) -> Step:
        if step.node.stage is not stand_in.replaces:
            return step
        node, parameters = replace(step.node, stage=stage), (*step.parameters, YOURS)
        return replace(step, node=node, parameters=parameters, plain=(stand_in.stage,))

    return replace(
        method,
        name=f"{method.name}+{exercise.name}",
        title=f"{method.title} with your {exercise.function}",
        steps=tuple(map(replaced, method.steps)),
        opencv_call=None,
    )


def our_calls(exercise: Exercise) -> Calls:
    return lambda cases, shapes: [exercise.answer(each) for each in cases]


def _their_calls(exercise: Exercise, student: _Student) -> Calls:
    def calls(cases: Sequence[Arguments], shapes: Sequence[Shape | None]) -> list[Array]:
        if not cases:
            return []
        answers = run_student(exercise, student.file, cases, student.seconds).answers
        return [
            _usable(exercise, student.file, *each) for each in zip(answers, shapes, strict=False)
        ]

    return calls


def _usable(exercise: Exercise, file: Path, answer: Array | str, shape: Shape | None) -> Array:
    """Wrong numbers go on into the detector. What no detector could go on with is an error."""
    where = f"{file.name}, {exercise.function}"
    if isinstance(answer, str):
        raise InputError(f"{where}: {answer}")
    if shape is not None and answer.shape != shape:
        raise InputError(
            f"{where}: it returned shape {answer.shape}, and the detector needs {shape}"
        )
    if not np.isfinite(answer).all():
        raise InputError(f"{where}: it returned NaN or infinity on this picture")
    return answer.astype(np.float64)
