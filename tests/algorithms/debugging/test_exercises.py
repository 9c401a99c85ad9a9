import threading

import numpy as np
import pytest
from skimage import data

from algorithms.debugging.exercises import check_code, write_starter
from algorithms.pipeline import Cancelled, InputError, Monitor
from algorithms.registry import all_exercises

IOU = """
def iou(a, b):
    width, height = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
    shared = max(width, 0) * max(height, 0)
    one, other = (a[2] - a[0]) * (a[3] - a[1]), (b[2] - b[0]) * (b[3] - b[1])
    return shared / (one + other - shared) if shared else 0
"""
# Written from the starters' docstrings alone.
RIGHT = {
    "integral-image": """
def integral_image(image):
    return np.pad(image.cumsum(0, dtype=np.int64).cumsum(1, dtype=np.int64), (1, 0))
""",
    "rectangle-sum": """
def rectangle_sum(table, box):
    x0, y0, x1, y1 = box
    return table[y1, x1] - table[y0, x1] - table[y1, x0] + table[y0, x0]
""",
    "gradients": """
def gradients(image):
    image = image.astype(float)
    dx, dy = np.zeros(image.shape), np.zeros(image.shape)
    dx[:, 1:-1] = image[:, 2:] - image[:, :-2]
    dy[1:-1] = image[2:] - image[:-2]
    return dx, dy, np.hypot(dx, dy), np.degrees(np.arctan2(dy, dx)) % 360
""",
    "cell-histograms": """
def cell_histograms(magnitude, orientation, size, bins):
    out = np.zeros((len(magnitude) // size, magnitude.shape[1] // size, bins))
    for y, x in np.ndindex(out.shape[0] * size, out.shape[1] * size):
        angle = orientation[y, x]
        slot = int((angle - 180 if angle >= 180 else angle) / (180 / bins))
        if slot < bins:
            out[y // size, x // size, slot] += magnitude[y, x]
    return out
""",
    "block-normalisation": """
def block_normalisation(cells):
    unit = lambda v: v / np.sqrt((v ** 2).sum() + 1e-10)
    rows, cols = range(len(cells) - 1), range(cells.shape[1] - 1)
    return [[unit(np.minimum(unit(cells[y:y + 2, x:x + 2]), 0.2)) for x in cols] for y in rows]
""",
    "roi-pooling": """
def roi_pooling(values, roi, bins):
    x0, y0, x1, y1 = (int(corner + 0.5) for corner in roi)
    def cut(start, end):
        n = end - start
        return [slice(start + n * i // bins, start - -n * (i + 1) // bins) for i in range(bins)]
    return [[values[rows, cols].max() for cols in cut(x0, x1)] for rows in cut(y0, y1)]
""",
    "convolution": """
def convolution(image, kernel, stride, padding):
    image, (height, width) = np.pad(image, padding), kernel.shape
    rows, cols = image.shape[0] - height + 1, image.shape[1] - width + 1
    shifted = (kernel[i, j] * image[i:i + rows, j:j + cols] for i, j in np.ndindex(height, width))
    return sum(shifted)[::stride, ::stride]
""",
    "anchors": """
def anchors(rows, cols, stride, sizes, ratios):
    def boxes(x, y):
        halves = [(s / r ** 0.5 / 2, s * r ** 0.5 / 2) for s in sizes for r in ratios]
        return [(x - w, y - h, x + w, y + h) for w, h in halves]
    return [[boxes(*(np.array([j, i]) + 0.5) * stride) for j in range(cols)] for i in range(rows)]
""",
    "box-decoding": """
def box_decoding(references, offsets):
    size = references[:, 2:] - references[:, :2]
    centre = references[:, :2] + size / 2 + size * offsets[:, :2]
    half = size * np.exp(offsets[:, 2:]) / 2
    return np.hstack([centre - half, centre + half])
""",
    "average-precision": """
def average_precision(scores, hits, objects):
    hits = hits[np.argsort(-scores, kind="stable")]
    precision = hits.cumsum() / np.arange(1, len(hits) + 1)
    return sum(precision[at:].max() for at in np.flatnonzero(hits)) / objects
""",
    "attention": """
def attention(queries, keys, values):
    products = queries @ keys.T / np.sqrt(keys.shape[1])
    weights = np.exp(products - products.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True) @ values
""",
    "iou": IOU,
    "nms": IOU
    + """
def nms(boxes, scores, limit):
    kept = []
    for at in np.argsort(-scores, kind="stable"):
        if all(iou(boxes[at], boxes[other]) <= limit for other in kept):
            kept.append(at)
    return kept
""",
}


@pytest.fixture
def check(tmp_path):
    def check(name, source, picture=data.chelsea(), seconds=60):  # noqa: B008
        file = tmp_path / "my códe.py"
        file.write_text("import numpy as np\n" + source, encoding="utf-8-sig", newline="\r\n")
        return check_code(all_exercises()[name], file, picture, seconds)

    return check


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_solution_passes(check, name):
    assert check(name, RIGHT[name]).first_failure is None


@pytest.mark.parametrize("name", all_exercises())
@pytest.mark.parametrize("shape", [(1, 1), (1, 256), (20, 31)])
def test_every_exercise_has_cases_for_any_picture(name, shape):
    exercise = all_exercises()[name]
    cases = exercise.cases(data.camera()[: shape[0], : shape[1]]).values()
    assert all(np.isfinite(exercise.answer(arguments)).all() for arguments in cases)


@pytest.mark.parametrize(
    ("name", "right", "wrong", "problem", "hint"),
    [
        (
            "rectangle-sum",
            "= box",
            "= np.add(box, (0, 0, 1, 1))",
            "yours is 28, and ours 5",
            "by one",
        ),
        ("integral-image", "int64", "uint8", "row 1, col 2: yours is 144, and ours 400", "8-bit"),
        ("integral-image", "(1, 0)", "0", "shape (3, 3), and ours (4, 4)", "zeros in front"),
        (
            "gradients",
            ".astype(float)",
            "",
            "dx, row 0, col 1: yours is 196, and ours -60",
            "8-bit",
        ),
        ("gradients", "return dx, dy", "return dy, dx", "dx, row 0, col 1", "swapped"),
        ("gradients", "arctan2(dy, dx)", "arctan2(dx, dy)", "orientation", "dy first"),
        ("convolution", "kernel[i, j]", "kernel[~i, ~j]", "yours is -8, and ours 8", "flip"),
        ("anchors", " + 0.5)", ")", "yours is -4, and ours 4", "half a cell"),
        ("box-decoding", "np.exp(offsets[:, 2:])", "(1 + offsets[:, 2:])", "edge 0", "logarithms"),
        (
            "average-precision",
            "[at:].max()",
            "[at]",
            "yours is 0.5833333, and ours 0.6",
            "envelope",
        ),
        ("attention", " - products.max(1, keepdims=True)", "", "yours is nan", "overflows"),
        ("gradients", "% 360", "% 180", "orientation", "stop at 180"),
        ("cell-histograms", "slot = int(", "slot = round(", "bin 1", "round to the nearest"),
        ("cell-histograms", "] +=", "] =", "yours is 2, and ours 32", "+="),
        ("gradients", " % 360", "", "orientation", "−180"),
        ("cell-histograms", ">= 180", "> 180", "bin 0: yours is 0, and ours 32", "180° are lost"),
        ("cell-histograms", "180 / bins", "180 // bins", "bin 7", "rounded down"),
        ("block-normalisation", " + 1e-10", "", "yours is nan", "zero"),
        ("iou", "(one + other - shared)", "one", "yours is 0.5, and ours 0.333", "one box's area"),
        ("iou", " - shared)", ")", "yours is 0.25", "twice"),
        ("nms", "<= limit", "< limit", "yours is (0), and ours (0, 1)", "equal to the threshold"),
        (
            "nms",
            "(boxes[at], boxes[other])",
            "(*boxes[[at, other]] + [0, 0, 1, 1])",
            "is (0)",
            "+ 1",
        ),
    ],
)
def test_planted_mistakes_are_caught_and_named(check, name, right, wrong, problem, hint):
    failure = check(name, RIGHT[name].replace(right, wrong)).first_failure
    assert problem in failure.problem
    assert hint in failure.hint


def test_a_mistake_that_fits_one_case_by_chance_is_not_named(check):
    always_first = RIGHT["cell-histograms"].replace("size, slot]", "size, 0]")
    assert not any("360" in each.hint for each in check("cell-histograms", always_first).verdicts)


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("while True: print('again')", "line 3: still running after 0.5 s"),
        ("import os; os.abort()", "Python itself stopped"),
        ("import os; os._exit(0)", "Python itself stopped (exit status 0)"),
        ("exit()", "line 3: SystemExit"),
        ("return input()", "line 3: EOFError"),
        ("return iou(a, b)", "line 3: RecursionError"),
        ("return (", "line 3: SyntaxError"),
        ("pass", "returned nothing"),
        ("return 'half'", "not all numbers"),
        ("return a", "one number"),
        ("pass\ndel iou", "no function named iou"),
    ],
)
def test_code_that_gives_no_result_is_reported(check, body, problem):
    result = check("iou", f"def iou(a, b):\n    {body}\n", seconds=0.5 if "while" in body else 60)
    assert problem in result.first_failure.problem
    assert all(len(verdict.printed) <= 600 for verdict in result.verdicts)


def test_an_endless_loop_can_be_cancelled(check):
    monitor = Monitor()
    threading.Timer(0.2, monitor.cancelled.set).start()
    with monitor.watching(), pytest.raises(Cancelled):
        check("iou", "while True: pass")


def test_only_the_chosen_file_and_what_it_imports_are_run(check, tmp_path, monkeypatch):
    for name in ("main", "numpy", "json", "exercise_child"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('not me')")
    (tmp_path / "algorithms.py").write_text(IOU)
    monkeypatch.chdir(tmp_path)
    result = check("iou", "from algorithms import iou\nprint('héllo')")
    assert (result.first_failure, result.verdicts[0].printed) == (None, "héllo\n")


def test_a_starter_runs_and_is_never_overwritten(tmp_path):
    exercise, file = all_exercises()["gradients"], tmp_path / "mine.py"
    write_starter(exercise, file)
    assert "write your code" in check_code(exercise, file, data.camera()).first_failure.problem
    with pytest.raises(InputError, match="already exists"):
        write_starter(exercise, file)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_file_in_another_encoding_is_named(tmp_path, encoding):
    (path := tmp_path / "mine.py").write_text(f"{IOU}\nunit = '°'", encoding)
    problem = check_code(all_exercises()["iou"], path, data.camera()).first_failure.problem
    assert "mine.py is not UTF-8 text" in problem


def test_an_error_in_an_imported_file_is_placed_there(tmp_path):
    (helper := tmp_path / "algorithms.py").write_text("\ndef iou(a, b):\n    return a.area")
    (path := tmp_path / "mine.py").write_text("from algorithms import iou")
    result = check_code(all_exercises()["iou"], path, data.camera())
    assert result.first_failure.problem.startswith("algorithms.py, line 3: AttributeError")
    assert result.imported == (helper,)
