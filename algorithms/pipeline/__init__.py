"""Steps, parameters, events, the cache and runs: the frame that every method is described in."""

from algorithms.pipeline.arrays import Array, named_arrays
from algorithms.pipeline.cache import Cache
from algorithms.pipeline.errors import Cancelled, InputError, SettingsConflict
from algorithms.pipeline.events import Event, EventBatch, EventLog
from algorithms.pipeline.graph import Key
from algorithms.pipeline.methods import Cutoff, Method, Run, Step
from algorithms.pipeline.models import Download, ModelEntry, Models
from algorithms.pipeline.parameters import (
    Choice,
    Flag,
    Idle,
    Integer,
    Parameter,
    Real,
    Settings,
    Value,
)
from algorithms.pipeline.progress import Monitor, checkpoint, parallel_map, report_progress
from algorithms.pipeline.reports import Report
from algorithms.pipeline.sources import Source

__all__ = [
    "Array",
    "Cache",
    "Cancelled",
    "Choice",
    "Cutoff",
    "Download",
    "Event",
    "EventBatch",
    "EventLog",
    "Flag",
    "Idle",
    "InputError",
    "Integer",
    "Key",
    "Method",
    "ModelEntry",
    "Models",
    "Monitor",
    "Parameter",
    "Real",
    "Report",
    "Run",
    "Settings",
    "SettingsConflict",
    "Source",
    "Step",
    "Value",
    "checkpoint",
    "named_arrays",
    "parallel_map",
    "report_progress",
]
