import csv
import json
import signal
from pathlib import Path

import pytest

from algorithms.tuning import search
from algorithms.tuning.proposer import Proposer
from cli.app import run
from tests.algorithms.scripted import write_pictures

LABEL = "[red]=1+1"
FUNCTION = f"""
def detect(image, side=14, save=False, mode="a"):
    assert not save
    x = float(image[0, 0, 0])
    boxes = [[x, 10, x + side, 10 + side], [150, 150, 190, 190]]
    return boxes, [0.9 if x else 0.2, 0.1], [{LABEL!r}] * 2
"""
MINE = "set", "--method", "mine.py:detect"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(search, "PATIENCE", 25)
    write_pictures(tmp_path / "set", [[([x, 10, x + 30, 40], LABEL)] for x in range(10)])
    Path("mine.py").write_text(FUNCTION)


def test_why_counts_a_functions_misses_and_names_a_broken_picture(capsys):
    Path("set/003.png").write_bytes(Path("set/003.png").read_bytes()[:60])
    arguments = ["evaluate", *MINE, "--why", "--set", "side=30", "--set", "score_threshold=0.5"]
    assert run([*arguments, "--json"]) == 2
    out, err = capsys.readouterr()
    answer = json.loads(out)
    assert (answer["missed"], answer["lost_at"]) == (1, {"threshold": 1}) and "003.png" in err
    assert answer["by_label"] == {LABEL: {"objects": 9, "missed": 1, "lost_at": {"threshold": 1}}}
    run(arguments)
    out = capsys.readouterr().out
    assert "1 of 9 objects are missed" in out and "Lost at threshold" in out and LABEL in out


def test_why_on_a_file_of_detections(capsys):
    entry = {"image_id": "002", "category_id": LABEL, "bbox": [2, 10, 30, 30], "score": 0.1}
    Path("found.json").write_text(json.dumps([entry]))
    assert run(["evaluate", "set", "--detections", "found.json", "--why", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["lost_at"] == {"entries": 9}


def test_tune_finds_a_functions_keyword_and_saves_a_preset(capsys):
    Path("set/003.png").write_bytes(Path("set/003.png").read_bytes()[:60])
    assert run(["tune", *MINE, "--save", "found", "--seconds", "900", "--json"]) == 2
    out, err = capsys.readouterr()
    answer = json.loads(out)
    assert answer["before"] == 0 and answer["after"] > 0.8 and err.count("003.png") == 1
    run(["evaluate", *MINE, "--preset", "found", "--json"])
    assert json.loads(capsys.readouterr().out)["recall"] > 0.8
    assert run(["tune", *MINE, "--save", "found"]) == 2
    assert "--force" in capsys.readouterr().err


def test_ctrl_c_ends_the_search_with_its_best_so_far(capsys, monkeypatch):
    tell = Proposer.tell

    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        tell(*arguments)

    monkeypatch.setattr(Proposer, "tell", interrupted)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert run(["tune", *MINE, "--set", "side=30", "--seconds", "900"]) == 130
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
    assert "--set score_threshold=0.15" in capsys.readouterr().out


def test_no_cell_of_a_sweep_is_a_formula():
    assert run(["sweep", *MINE, "--limit", "1", "--vary", "mode==1+1,@a", "-o", "sweep.csv"]) == 0
    header, *rows = csv.reader(Path("sweep.csv").read_text("utf-8-sig").splitlines())
    assert [row[0] for row in rows] == ["'=1+1", "'@a"] and f"ap {LABEL}" in header


@pytest.mark.parametrize(
    "bad",
    [("--measure", "speed"), ("--seconds", "0"), ("--max-ms", "nan"), ("--min-precision", "90")],
)
def test_bad_options_of_tune_get_one_line(capsys, bad):
    assert run(["tune", "set", "--method", "hog", *bad]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert bad[0][2:] in line
