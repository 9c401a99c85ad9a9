"""What `explain` says of the MIT+CMU faces that the defaults miss. Run it with python -m."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from algorithms.debugging.explain import explain, is_found
from algorithms.debugging.fixes import search_fix
from algorithms.formats.pictures import picture_size, read_picture
from algorithms.pipeline import Run
from algorithms.registry import get_method


def face_box(landmarks):
    """A square of 2.5 eye distances around the six landmarks, which is how the cascade frames."""
    half = 1.25 * np.linalg.norm(landmarks[0] - landmarks[1])
    centre = (landmarks.min(axis=0) + landmarks.max(axis=0)) / 2
    return np.r_[centre - half, centre + half]


def missed_faces(data, max_pixels=np.inf):
    folder, faces = data / "faces/mit_cmu", defaultdict(list)
    for line in (folder / "landmarks.txt").read_text().splitlines():
        name, *numbers = line.split()
        faces[name].append(face_box(np.array(numbers, float).reshape(6, 2)))
    blank = Run(get_method("viola-jones"), {})
    for name, boxes in faces.items():
        if np.prod(picture_size(folder / "images" / name)) <= max_pixels:
            run = blank.changed(sources={"picture": read_picture(folder / "images" / name)})
            for box in boxes:
                if not is_found(run, box):
                    answer = explain(run, box)
                    yield run, box, answer, search_fix(run, box, answer).fix


if __name__ == "__main__":
    steps, fixes, costs = Counter(), Counter(), []
    for run, box, answer, fix in missed_faces(Path(__file__).parents[3] / "shared/data"):
        steps[answer.lost_at] += 1
        if fix:
            assert is_found(run.changed(fix.changes), box)
            fixes[" + ".join(fix.changes)] += 1
            costs.append((fix.extra_detections, fix.lost_detections))
    print(f"{steps.total()} missed, lost at {dict(steps)}")
    print(f"{fixes.total()} fixed, by {dict(fixes)}")
    print(
        f"median detections added and lost: {np.median(costs, axis=0)}; most: "
        f"{np.max(costs, axis=0)}"
    )
