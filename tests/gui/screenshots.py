"""Photograph every step: python -m tests.gui.screenshots FOLDER METHOD[:STEP,...] ..."""

import argparse
import os
import tempfile
from pathlib import Path

from gui.shell.start import application


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("lessons", nargs="+")
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--light", action="store_true")
    parser.add_argument("--picture", type=Path)
    options = parser.parse_args()
    os.environ.setdefault("DETSCOPE_HOME", tempfile.mkdtemp())
    application()
    from gui.shell.lesson import outline_of
    from tests.gui.driver import Driver

    options.folder.mkdir(parents=True, exist_ok=True)
    app = Driver(tuple(map(int, options.size.split("x"))))
    app.window.set_dark(not options.light)
    for lesson in options.lessons:
        method, _, steps = lesson.partition(":")
        app.open(method, picture=options.picture)
        for step in steps.split(",") if steps else outline_of(app.run.method).stops:
            app.workspace.go_to(step)
            app.settle(background=True)
            path = options.folder / f"{method}-{step}-{options.size}{'-light' * options.light}.png"
            app.window.grab().save(str(path))
            print(path, app.message, app.view.error or "")
    app.close()


if __name__ == "__main__":
    main()
