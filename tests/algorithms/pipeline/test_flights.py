"""Two threads ask for one step, whose stage goes on only once the second is waiting."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from algorithms.pipeline import Cache, Cancelled, Key, Method, Monitor, Run, Step, report_progress
from algorithms.pipeline.picture import PICTURE
from algorithms.pipeline.progress import is_awaited


def race(first, second, midway=lambda: None):
    begun, calls = threading.Event(), []

    def slow(picture):
        calls.append(picture)
        begun.set()
        deadline = time.monotonic() + 20
        while len(calls) == 1 and not is_awaited() and time.monotonic() < deadline:
            time.sleep(0.001)
        midway()
        report_progress(0.5, "half")
        return [picture]

    method = Method("toy", "Toy", (Step(Key("slow").made_by(slow, PICTURE)),))
    run = Run(method, {"picture": 7}, cache=Cache(0))

    def ask(monitor, run):
        with monitor.watching():
            return run["slow"]

    with ThreadPoolExecutor(2) as pool:
        other, one = run.changed(), pool.submit(ask, first, run)
        assert begun.wait(20)
        return one, pool.submit(ask, second, other), calls


def test_the_step_is_computed_once_and_both_hear_of_its_progress():
    heard = [], []
    one, two, calls = race(*(Monitor(each.append) for each in heard))
    assert one.result() is two.result() and calls == [7]
    assert [[report.message for report in each] for each in heard] == [["half"], ["half"]]


def test_if_the_first_is_cancelled_the_second_computes_for_itself():
    first = Monitor()
    one, two, calls = race(first, Monitor(), first.cancelled.set)
    with pytest.raises(Cancelled):
        one.result()
    assert two.result() == [7] and calls == [7, 7]
