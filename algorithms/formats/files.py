"""Reading and writing files so that a failure names the file and loses nothing."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from algorithms.pipeline import InputError

# The largest files that we read, in bytes. Parsed, text takes ten times its size or more.
MAX_TEXT = 64 * 10**6  # XML, YAML, lists and Darknet's cfg
MAX_JSON = 10**9  # COCO's largest annotation file is half that.
MAX_MODEL = 500 * 10**6  # weights, packed or unpacked


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn the system's errors about a file into one line that names it."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error


def require_within(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{path}: {size / 1e6:,.0f} MB, over the limit of {limit / 1e6:,.0f} MB")


def require_small(path: Path, limit: int) -> None:
    with naming(path):
        require_within(path, path.stat().st_size, limit)


def read_bytes(path: Path, limit: int) -> bytes:
    require_small(path, limit)
    with naming(path):
        return path.read_bytes()


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a temporary path, with the same suffix, that replaces `path` if all goes well."""
    temporary = path.parent / f".{uuid.uuid4().hex}{path.suffix}"
    with naming(path):
        try:
            temporary.touch()
            yield temporary
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)


def refuse_existing(path: Path, force: bool) -> None:
    if not force and path.exists() and path.stat().st_size:  # An empty one has nothing to lose.
        raise InputError(f"{path}: already exists; add --force to replace it")
