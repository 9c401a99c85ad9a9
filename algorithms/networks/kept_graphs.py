"""A network's ONNX file without its weights, kept on disk so that later starts need not write it.

A file is named after all that decides it, and starts with a checksum. One that does not fit is
written again, so the folder may be deleted at any time.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

from algorithms.formats.files import atomic_write
from algorithms.formats.folders import home_folder
from algorithms.networks.backbone_graph import Network
from algorithms.pipeline import InputError

_WRITER = Path(__file__).with_name("onnx_writing.py")
_SEAL = 32  # bytes


def weightless_file(network: Network) -> bytes:
    shapes = {name: (each.shape, each.dtype.str) for name, each in network.constants.items()}
    described = repr((network.title, network.nodes, shapes, network.outputs)).encode()
    key = hashlib.sha256(_WRITER.read_bytes() + described).digest()
    path = home_folder() / "graphs" / key.hex()[:32]
    with suppress(OSError):
        kept = path.read_bytes()
        if kept[:_SEAL] == hashlib.sha256(key + kept[_SEAL:]).digest():
            return kept[_SEAL:]
    from algorithms.networks.onnx_writing import network_file

    file = network_file(network, weights=False)
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as temporary:
            temporary.write_bytes(hashlib.sha256(key + file).digest() + file)
    return file
