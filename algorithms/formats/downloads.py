"""Fetching a model that the user chose. Nothing else in detscope touches the network.

huggingface_hub fetches from the hub, and pooch all else. Proxies, retries and tokens are theirs.
"""

import hashlib
import logging
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self, cast

from algorithms.formats.files import atomic_write, naming
from algorithms.pipeline import Cancelled, Download, InputError, ModelEntry, report_progress
from algorithms.pipeline.models import HubFile

TIMEOUT = 20  # seconds of silence
RETRIES = 1
_CHUNK = 1 << 16
_WRONG_FILE = "its checksum is wrong"


def fetch(entry: ModelEntry) -> Path:
    """Download a model to `entry.path`, unless it is there and sound. Reports its progress.

    The file appears only once its checksum is right, so a failure or a cancellation leaves nothing.
    """
    download = entry.download
    if download is None or is_sound(entry):
        return entry.path
    with naming(entry.path.parent):
        entry.path.parent.mkdir(parents=True, exist_ok=True)
    meter = _Meter(f"Fetching {entry.name} ({describe_size(download.size)})", download.size)
    meter.update(0)
    with TemporaryDirectory(prefix="detscope-", ignore_cleanup_errors=True) as scratch:
        try:
            if isinstance(download.source, HubFile):
                fetched = _from_hub(download.source, download.sha256, scratch, meter)
            else:
                fetched = _from_url(download, scratch, meter)
        except Cancelled:
            raise
        except Exception as error:  # The libraries' errors share no base class.
            raise InputError(
                f"{entry.name}: cannot fetch {download.url} ({_cause(error)}); "
                f"try again, or get the file elsewhere and save it as {entry.path}"
            ) from error
        with atomic_write(entry.path) as temporary:
            shutil.copyfile(fetched, temporary)
    return entry.path


def is_sound(entry: ModelEntry) -> bool:
    """Is the file there, with the checksum that it should have?"""
    if entry.download is None or not entry.path.is_file():
        return entry.path.is_file()
    return _checksum(entry.path) == entry.download.sha256


def remove(entry: ModelEntry) -> None:
    """Delete a fetched model. Those that come with detscope stay."""
    if entry.download is None:
        raise InputError(f"{entry.name} comes with detscope, and cannot be removed")
    if not entry.path.is_file():
        raise InputError(f"{entry.name} is not fetched")
    with naming(entry.path):
        entry.path.unlink()


def describe_size(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


class _Meter:
    """As much of a tqdm bar as the two libraries use. Its `update` is where a download stops."""

    def __init__(self, message: str, size: int) -> None:
        self._message, self._size, self._done = message, size, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def update(self, count: int) -> None:
        self._done += count
        report_progress(min(self._done / self._size, 1), self._message)

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        self.reset()


def _from_hub(file: HubFile, sha256: str, folder: str, meter: _Meter) -> Path:
    from huggingface_hub import constants, hf_hub_download

    constants.HF_HUB_DISABLE_XET = True  # Xet works on its own threads, which we cannot cancel.
    constants.HF_HUB_DISABLE_TELEMETRY = True  # Ask for the file, and for nothing else.
    fetched = hf_hub_download(
        file.repository,
        file.name,
        revision=file.revision,
        local_dir=folder,
        tqdm_class=cast(Any, lambda **_: meter),
    )
    if _checksum(Path(fetched)) != sha256:  # The hub's client checks only the size.
        raise InputError(_WRONG_FILE)
    return Path(fetched)


def _from_url(download: Download, folder: str, meter: _Meter) -> Path:
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    source = pooch.create(
        folder,
        base_url="",
        registry={"model": f"sha256:{download.sha256}"},
        urls={"model": download.url},
        retry_if_failed=RETRIES,
    )
    downloader = pooch.HTTPDownloader(progressbar=meter, chunk_size=_CHUNK, timeout=TIMEOUT)
    try:
        return Path(source.fetch("model", downloader=downloader))
    except OSError:  # Some of requests' errors are ValueErrors too.
        raise
    except ValueError as error:
        raise InputError(_WRONG_FILE) from error


def _checksum(path: Path) -> str:
    with naming(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _cause(error: BaseException) -> str:
    """The innermost error is the one that says what happened, such as "Connection refused"."""
    while not isinstance(error, InputError):
        if (status := getattr(getattr(error, "response", None), "status_code", 0)) >= 400:
            return f"it answered {status}"
        if (inner := error.__cause__ or error.__context__) is None:
            break
        error = inner
    return " ".join(str(error).split())
