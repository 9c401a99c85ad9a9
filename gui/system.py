"""What Qt needs from the system. This module imports no Qt, so it can speak when Qt cannot."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 fonts-dejavu-core libxkbcommon0 "
    "libxkbcommon-x11-0 libx11-xcb1 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 "
    "libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-xkb1"
)
INSTALL_ADVICE = f"On Debian or Ubuntu, run: sudo apt install {DEBIAN_PACKAGES}"
DISPLAY_ADVICE = "Run it on a desktop or through `ssh -X`. The other commands need no display."


@contextmanager
def needing_qt() -> Iterator[None]:
    """Around an import of Qt, to explain a missing system library."""
    try:
        yield
    except ImportError as error:
        if ".so" not in str(error):
            raise
        from algorithms.pipeline import InputError  # CI reads this module before any is installed.

        raise InputError(f"Qt lacks a system library ({error}). {INSTALL_ADVICE}") from error


def load_qt_for_us_alone() -> None:
    """Import Qt, and keep PySide from reading the source of every module that is imported later.

    It does so for `from __feature__ import`, which only somebody else's process can want.
    """
    import PySide6.QtCore  # noqa: F401

    if feature := sys.modules.get("shibokensupport.feature"):
        vars(feature)["_mod_uses_pyside"] = lambda module: False
