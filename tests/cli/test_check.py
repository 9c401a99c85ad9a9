import json

from cli.app import run


def test_from_starter_to_solution(tmp_path, capsys):
    file = tmp_path / "main.py"
    assert run(["check", "rectangle-sum", "-o", str(file)]) == 0
    assert run(["check", "rectangle-sum", str(file)]) == 1
    assert "NotImplementedError" in capsys.readouterr().out

    solution = "x0, y0, x1, y1 = box; return np.diff(np.diff(integral).T)[x0:x1, y0:y1].sum() #"
    file.write_text(file.read_text().replace("raise", solution))
    assert run(["check", "rectangle-sum", "-o", str(file)]) == 2
    assert run(["check", "rectangle_sum", str(file), "--json", "--time-limit", "60"]) == 0
    assert json.loads(capsys.readouterr().out)["passed"]


def test_listing_and_bad_input(tmp_path, capsys):
    assert run(["check", "--json"]) == 0
    assert {"iou", "nms", "gradients"} < {
        each["name"] for each in json.loads(capsys.readouterr().out)
    }
    assert run(["check", "gradient", "x.py"]) == 2
    assert run(["check", "iou", str(tmp_path / "absent.py")]) == 2
    errors = capsys.readouterr().err
    assert "did you mean gradients" in errors
    assert "absent.py: no such file" in errors


def test_a_solution_runs_inside_a_detector(tmp_path, capsys):
    file = tmp_path / "mine.py"
    file.write_text("def nms(boxes, scores, limit): return [0]")
    words = ["check", "nms", str(file), "--in", "viola-jones", "--set", "max_side=200", "--json"]
    assert run(words) == 1
    effect = json.loads(capsys.readouterr().out)["detector"]
    assert (
        effect["yours"] == 1
        and len(effect["lost"]) - len(effect["gained"]) == effect["ours"] - 1 > 0
    )
    assert run(["check", "average-precision", str(file), "--in", "hog"]) == 2
    assert "replaces no step" in capsys.readouterr().err
