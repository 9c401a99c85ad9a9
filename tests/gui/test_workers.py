import threading

from PySide6.QtCore import QObject

from algorithms.pipeline import Cache, Key, Method, Run, Step, checkpoint
from algorithms.pipeline.picture import PICTURE
from gui.shell.workers import Workers


def test_a_background_job_does_not_give_way_to_a_view_that_needs_its_step(qtbot):
    begun, wanted, calls, results = threading.Event(), threading.Event(), [], []

    def slow(picture):
        calls.append(picture)
        begun.set()
        wanted.wait(20)
        checkpoint()
        return [picture]

    method = Method("toy", "Toy", (Step(Key("slow").made_by(slow, PICTURE)),))
    run, workers = Run(method, {"picture": 7}, cache=Cache(0)), Workers(parent := QObject())
    workers.background().submit(lambda: run["slow"], results.append)
    assert begun.wait(20)
    workers.view.submit(lambda: (wanted.set(), run["slow"])[1], results.append)
    try:
        qtbot.waitUntil(lambda: len(results) == 2, timeout=20_000)
    finally:
        workers.close()
    assert results == [[7], [7]] and calls == [7] and workers.parent() is parent
