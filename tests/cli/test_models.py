"""Fetching, against a server that each test starts on this machine."""

import hashlib
import json
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import numpy as np
import pytest

from algorithms.dpm import catalogue
from algorithms.formats import downloads
from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import Cancelled, Download, InputError, ModelEntry, Monitor
from cli.app import run

CONTENT = np.random.default_rng(0).bytes(300_000)


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    folder = tmp_path / "served"
    folder.mkdir()
    (folder / "weights").write_bytes(CONTENT)
    httpd = HTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder))
    thread = threading.Thread(target=httpd.serve_forever, args=(0.01,))
    thread.start()
    url = f"http://127.0.0.1:{httpd.server_port}"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads, "RETRIES", 0)
    monkeypatch.setattr(catalogue, "_PUBLISHED_AT", url)

    def stop():
        httpd.shutdown()
        thread.join()
        httpd.server_close()

    yield SimpleNamespace(url=url, folder=folder, stop=stop)
    stop()


@pytest.fixture
def entry(server, tmp_path):
    download = Download(f"{server.url}/weights", hashlib.sha256(CONTENT).hexdigest(), len(CONTENT))
    return ModelEntry("tiny", "", tmp_path / "home" / "tiny.bin", download)


def test_fetches_with_progress_and_then_works_offline(server, entry):
    seen = []
    with Monitor(on_progress=lambda progress: seen.append(progress.fraction)).watching():
        assert downloads.fetch(entry).read_bytes() == CONTENT
    assert seen == sorted(seen) and len(seen) > 3 and seen[-1] == 1
    server.stop()
    assert downloads.fetch(entry) == entry.path


def test_a_damaged_copy_is_fetched_again(entry):
    downloads.fetch(entry).write_bytes(b"rot")
    assert downloads.fetch(entry).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("served", "cause"),
    [(CONTENT[::-1], "checksum"), (CONTENT[:99], "checksum"), (CONTENT * 2, "checksum")],
    ids=["changed", "short", "long"],
)
def test_a_wrong_file_leaves_nothing(server, entry, served, cause):
    (server.folder / "weights").write_bytes(served)
    with pytest.raises(InputError, match=cause):
        downloads.fetch(entry)
    assert not list(entry.path.parent.iterdir())


def test_a_missing_file_and_no_connection_are_told_apart(server, entry):
    gone = replace(entry, download=replace(entry.download, source=f"{server.url}/gone"))
    with pytest.raises(InputError, match="answered 404"):
        downloads.fetch(gone)
    server.stop()
    with pytest.raises(InputError, match=r"refused.* save it as .*tiny\.bin"):
        downloads.fetch(entry)


def test_a_passing_fault_is_tried_again(server, entry, monkeypatch):
    answers = [lambda handler: handler.send_error(503), Quiet.do_GET]
    monkeypatch.setattr(Quiet, "do_GET", lambda handler: answers.pop(0)(handler))
    monkeypatch.setattr(downloads, "RETRIES", 1)
    assert downloads.fetch(entry).read_bytes() == CONTENT and not answers


def test_cancelling_leaves_nothing(entry):
    monitor = Monitor()
    monitor.on_progress = lambda progress: progress.fraction and monitor.cancelled.set()
    with monitor.watching(), pytest.raises(Cancelled):
        downloads.fetch(entry)
    assert not list(entry.path.parent.iterdir())


def test_lists_every_methods_models(capsys):
    assert run(["models", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)
    assert {"hog", "dpm"} <= {row["method"] for row in rows}
    assert sum(row["method"] == "dpm" and row["state"] == "not fetched" for row in rows) == 20
    assert run(["models", "list", "--method", "dpm"]) == 0
    assert "person (default)" in capsys.readouterr().out


def test_fetch_detect_remove(server, shared, capsys):
    original = shared / "dpm/voc-release5/VOC2007/motorbike_final.mat"
    (server.folder / original.name).write_bytes(original.read_bytes())
    detect = ["detect", "dpm", str(SAMPLES["motorcycle"].path), "--model", "voc-motorbike"]
    assert run(detect) == 2
    assert "detscope models fetch voc-motorbike" in capsys.readouterr().err

    assert run(["models", "fetch", "voc-motorbike", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[0]["state"] == "fetched"
    assert run([*detect, "--json"]) == 0
    best = json.loads(capsys.readouterr().out)["detections"][0]
    assert (best["label"], best["score"]) == ("motorbike", pytest.approx(0.29, abs=0.01))

    assert run(["models", "remove", "voc-motorbike"]) == 0
    assert run(detect) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fetch", "voc-hors"], "did you mean voc-horse"),
        (["remove", "car"], "comes with detscope"),
        (["remove", "voc-cat"], "not fetched"),
    ],
)
def test_mistakes_get_one_line(server, capsys, arguments, cause):
    assert run(["models", *arguments]) == 2
    assert cause in capsys.readouterr().err


def test_the_checksums_are_those_of_the_published_files(shared):
    folder = shared / "dpm/voc-release5/VOC2007"
    published = [entry for entry in catalogue.MODELS.entries() if entry.download]
    assert len(published) == 20
    for entry in published:
        assert downloads.is_sound(replace(entry, path=folder / entry.path.name))
        assert (folder / entry.path.name).stat().st_size == entry.download.size
