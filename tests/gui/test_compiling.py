import errno

import numba
import pytest
from numba.core import caching

from algorithms.pipeline.cache import SHARED_CACHE
from algorithms.pipeline.compiler import Compiler
from algorithms.registry import get_method
from gui.app import warming
from gui.app.compiling import Compiling
from gui.app.warming import LESSONS, Warmed
from gui.shell.lesson import outline_of


@pytest.fixture
def sent(monkeypatch, tmp_path):
    """The jobs that a child would get, on an empty cache."""
    jobs = []
    monkeypatch.setattr(Compiler, "_send", lambda _, message: jobs.append(message[1]))
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return jobs


@pytest.fixture
def start(app, monkeypatch, sent):
    def start():
        note = Compiling(app.window)
        monkeypatch.setattr(Compiler, "current", None)  # This process compiles its own.
        app.open(method="nms").settle(background=True)
        return note

    get_method("nms", labs=True), get_method("svm", labs=True)
    monkeypatch.setattr(Compiler, "current", None)
    return start


def test_the_open_lesson_goes_first_and_progress_is_shown_and_kept(app, qtbot, sent, start):
    note = start()
    assert sent == ["nms"] and note.isVisible() and "NMS" in note.text.text()
    app.open(method="svm").settle(background=True)
    note.compiler._hear(("job", "svm", b""))
    qtbot.waitUntil(lambda: len(sent) == 3)
    assert sent == ["nms", "svm", "viola-jones"] and note.bar.value() == 2
    app.settle(background=True)
    assert Warmed().names == {"svm"}
    while job := note.compiler.job:
        note.compiler._hear(("job", job, b""))
        app.settle(background=True)
    qtbot.waitUntil(note.isHidden)
    assert Warmed().names == set(LESSONS) and len(sent) == len(LESSONS) + 1
    app.window.close()
    assert note.compiler.closed


def test_a_warm_start_starts_nothing_until_numba_changes(sent, start, monkeypatch):
    Warmed().add(set(LESSONS))
    assert start().isHidden() and not sent
    monkeypatch.setattr(numba, "__version__", "99")
    assert not Warmed().names


def test_nothing_is_compiled_ahead_where_nothing_can_be_kept(app, sent, start, monkeypatch):
    def refuse(_):
        raise PermissionError(errno.EROFS, "read-only")

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    note = start()
    assert note.compiler.closed and note.isHidden() and not sent and not app.message


def test_warming_computes_every_step_but_training_and_needs_no_download(app, monkeypatch):
    runs, go_through = [], warming._go_through
    monkeypatch.setattr(warming, "_go_through", lambda x: (runs.append(x.run), go_through(x)))
    monkeypatch.setattr(SHARED_CACHE, "budget", SHARED_CACHE.budget)
    warming.warm("viola-jones")
    (run,), outline = runs, outline_of(runs[0].method)
    assert all(run.is_ready(step) != outline.waits(run, step) for step in run.method.step_names)
    for name in LESSONS:
        if models := get_method(name, labs=True).models:
            assert models.locate(models.default).is_file()
