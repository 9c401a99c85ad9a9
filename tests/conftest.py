import os
import sys
from pathlib import Path

import pytest
from platformdirs import user_cache_path

os.environ["QT_QPA_PLATFORM"] = os.environ.get("DETSCOPE_TEST_PLATFORM", "offscreen")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The research data, which lies beside the checkout and is not part of it."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the research data in ../shared/data")
    return SHARED / "data"


@pytest.fixture(autouse=True)
def own_folders(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's settings or fetched models."""
    monkeypatch.setenv("DETSCOPE_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.delenv("DETSCOPE_WEIGHTS", raising=False)


@pytest.fixture(autouse=True)
def no_own_methods():
    """No test leaves a user's method registered, or its child running."""
    yield
    if host := sys.modules.get("algorithms.foreign.function.host"):
        host.stop_children()
    if methods := sys.modules.get("algorithms.foreign.methods"):
        methods.LOADED.clear()
        for name, entry in list(methods.ENTRIES.items()):
            if not isinstance(entry.method, str):
                del methods.ENTRIES[name]


@pytest.fixture(scope="session")
def backbone_folder():
    """The backbones (235 MB), fetched once into a folder that outlives the tests."""
    from algorithms.formats.downloads import fetch
    from algorithms.networks.weights import BACKBONES
    from algorithms.pipeline import InputError

    folder = user_cache_path("detscope-tests", appauthor=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DETSCOPE_WEIGHTS", str(folder))
        try:
            for pretrained in BACKBONES.values():
                fetch(pretrained.entry)
        except InputError as error:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))
    return folder


@pytest.fixture
def backbones(backbone_folder, own_folders, monkeypatch):
    """Ask for this to run any method that needs a network."""
    monkeypatch.setenv("DETSCOPE_WEIGHTS", str(backbone_folder))
