import gc
import sys
import weakref

import pytest

from cli.garbage import sparing_imports


class Knot:
    def __init__(self):
        self.itself = self


@pytest.fixture
def collector():
    collecting = gc.isenabled()
    yield
    gc.unfreeze()
    if not collecting:
        gc.disable()


def test_garbage_between_imports_is_collected_and_what_imports_make_is_not_searched(
    collector, monkeypatch
):
    gc.enable()
    with sparing_imports():
        imported = Knot()
        monkeypatch.setitem(sys.modules, "just_imported", sys)
        gc.collect()
        assert not any(each is imported for each in gc.get_objects())
        garbage = weakref.ref(Knot())
        gc.collect()
        assert garbage() is None
