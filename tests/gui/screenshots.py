"""Photograph every step: python -m tests.gui.screenshots FOLDER LESSON[:STEP,...] ..."""

import argparse
import os
import tempfile
from pathlib import Path

from PIL import Image

from gui.shell.start import application
from gui.state.showing import LAST, Showing

SMALL = 640, 360
ACROSS, DOWN, GAP = 2, 3, 8  # of a contact sheet


def contact_sheets(paths, folder, name):
    """Small copies in reading order, with nothing written beside them."""
    for first in range(0, len(paths), ACROSS * DOWN):
        some = paths[first : first + ACROSS * DOWN]
        across, down = SMALL[0] + GAP, SMALL[1] + GAP
        sheet = Image.new("RGB", (ACROSS * across, -(-len(some) // ACROSS) * down), "grey")
        for index, path in enumerate(some):
            small = Image.open(path).resize(SMALL, Image.Resampling.LANCZOS)
            sheet.paste(small, (index % ACROSS * across + 4, index // ACROSS * down + 4))
        sheet.save(path := folder / f"{name}-contact-{first // (ACROSS * DOWN) + 1}.png")
        print(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("lessons", nargs="+")
    parser.add_argument("--size", help="1280x720, or 1920x1080 when presenting")
    parser.add_argument("--light", action="store_true")
    parser.add_argument("--picture", type=Path)
    parser.add_argument("--present", action="store_true", help="last builds, and contact sheets")
    parser.add_argument("--builds", action="store_true", help="as --present, but every build")
    options = parser.parse_args()
    presenting = options.present or options.builds
    size = options.size or ("1920x1080" if presenting else "1280x720")
    os.environ.setdefault("DETSCOPE_HOME", tempfile.mkdtemp())
    application("" if "QT_QPA_PLATFORM" in os.environ else "offscreen")
    from gui.shell.lesson import outline_of
    from tests.gui.driver import Driver
    from tests.gui.legibility import faults

    options.folder.mkdir(parents=True, exist_ok=True)
    app = Driver(tuple(map(int, size.split("x"))))
    app.window.set_dark(not options.light)
    for lesson in options.lessons:
        method, _, steps = lesson.partition(":")
        app.open(method, picture=options.picture)
        if presenting:
            app.present(app.window.size().toTuple())
        paths = []
        for step in steps.split(",") if steps else outline_of(app.run.method).stops:
            app.workspace.go_to(step)
            if presenting:
                app.window.strip.stop()
            app.settle(background=True)
            for build in range(len(app.view.slide.builds)) if options.builds else [LAST]:
                app.view.set_showing(Showing(build))
                words = [method, step, size, *(["light"] if options.light else [])]
                words += [str(build + 1)] if options.builds else []
                paths.append(options.folder / f"{'-'.join(words)}.png")
                app.settle().window.grab().save(str(paths[-1]), quality=80)
            print(paths[-1], *filter(None, (app.message, *faults(app))), sep="\n    ")
        if presenting:
            contact_sheets(paths, options.folder, method)
    app.close()


if __name__ == "__main__":
    main()
