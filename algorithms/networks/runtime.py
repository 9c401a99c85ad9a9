"""Handing a network to ONNX Runtime."""

from typing import Any

from algorithms.pipeline.progress import THREADS


def open_session(graph: bytes, *, fixed_size: bool) -> Any:
    import onnxruntime  # It is slow to import.

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    # Idle threads that spin would take the cores from NumPy, which runs the heads.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = fixed_size  # It keeps a block of memory for every size of picture.
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
