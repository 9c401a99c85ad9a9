"""The numbers in which a network is run."""

from algorithms.pipeline import Choice, Run

FLOAT32, INT8 = "float32", "int8"

PRECISION = Choice(
    "precision",
    FLOAT32,
    "int8 rounds the network's weights and maps to 8 bits: faster, and a little less exact.",
    options=(FLOAT32, INT8),
    title="Numeric precision",
)


def has_int8(run: Run) -> bool:
    """Is the method one of ours, with a model that `precision` applies to?"""
    parameter = run.method.parameters.get(PRECISION.name)
    if parameter is None or parameter.help != PRECISION.help:
        return False
    return not (parameter.idle and parameter.idle.when({"model": run["model"]}))


def runs_in_int8(run: Run) -> bool:
    return has_int8(run) and run.settings[PRECISION.name] == INT8
