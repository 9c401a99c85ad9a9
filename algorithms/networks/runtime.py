"""Handing a network to ONNX Runtime."""

from collections.abc import Mapping
from typing import Any

from algorithms.pipeline import Array
from algorithms.pipeline.progress import THREADS


def open_session(
    graph: bytes,
    weights: Mapping[str, Array] | None = None,
    *,
    fixed_size: bool,
    alone: bool = False,
    threads: int = THREADS,
) -> Any:
    """`weights` are those that the graph only declares; the session copies them.

    `alone` says that the graph is the whole detector, with no heads in NumPy beside it.
    """
    import onnxruntime  # It is slow to import.

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    if alone:  # Threads wait busily between layers, but briefly, or a busy machine takes double.
        options.add_session_config_entry("session.intra_op.spin_duration_us", "1000")
        options.add_session_config_entry("session.force_spinning_stop", "1")
    else:  # Idle threads that spin would take the cores from NumPy, which runs the heads.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # Work is claimed in small pieces, so that a thread that shares its core holds nobody up.
        options.add_session_config_entry("session.dynamic_block_base", "4")
    options.log_severity_level = 4  # Whatever goes wrong is raised too.
    options.enable_mem_pattern = fixed_size  # It keeps a block of memory for every size of picture.
    if weights:
        values = [*map(onnxruntime.OrtValue.ortvalue_from_numpy, weights.values())]
        options.add_external_initializers(list(weights), values)
    return onnxruntime.InferenceSession(
        graph, options, providers=["CPUExecutionProvider"], enable_fallback=False
    )
