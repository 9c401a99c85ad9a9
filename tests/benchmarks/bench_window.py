"""From a slider to the repainted window, in units of one OpenCV cascade call, and its memory."""

import itertools
import resource

from tests.benchmarks.harness import (
    Ratio,
    cascade_call,
    hidden_window,
    repainted,
    side_by_side,
    vga_picture,
)

SLIDERS = (  # method, step, parameter, values that never repeat, target
    ("viola-jones", "result", "min_neighbors", itertools.count(4), 0.5),
    ("viola-jones", "grouping", "min_neighbors", itertools.count(30), 0.5),
    ("hog", "threshold", "score_threshold", (-0.5 + n / 100 for n in itertools.count()), 0.5),
    ("hog", "nms", "iou_threshold", (0.31 + n / 100 for n in itertools.count()), 0.5),
    ("viola-jones", "result", "scale_factor", (1.1 + n / 1e4 for n in itertools.count(1)), 1.5),
    ("hog", "result", "scale_factor", (1.05 + n / 1e5 for n in itertools.count(1)), 1.5),
)


def measure():
    app, picture, opencv = hidden_window(), vga_picture(), cascade_call()
    for method, step, name, values, target in SLIDERS:
        app.open(method, step, picture=picture).settle(background=True)

        def slide(name=name, values=values):
            app.workspace.set_parameters({name: next(values)})
            repainted(app)
            app.window.strip.stop()  # During a drag the thumbnails wait, too.

        times = side_by_side(slide, opencv)
        yield Ratio(f"Slider {name} to {method}'s {step} step", "One cascade call", *times, target)

    app.close()
    print(f"Peak memory so far: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")
