"""The pages for the browser, in a real Chromium."""

import base64
import io
import json
import re
import shutil
import zlib

import numpy as np
import pytest
from PIL import Image

from algorithms.boxes.result import RESULT
from algorithms.formats.lectures import (
    Lecture,
    digest,
    encode_picture,
    write_lecture,
)
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.formats.scenes import Scene, StoredPicture
from algorithms.pipeline import Run
from algorithms.registry import get_method
from cli.app import run
from gui.lessons.shared.marks import tally
from gui.tools.export.web import scenes, tracks
from gui.tools.export.web.markup import rich
from tests.gui import test_bench_why
from tests.gui.browser import DESKTOP, PHONE, PROGRAM, Browser
from tests.gui.test_bench import push
from tests.gui.test_bench_why import CAT

SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 2'> & \"so\""
SIZES = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
NOTES = "Wait for the latecomers."
SLIDE = f"""Overlap is **IoU**, $\\frac{{a}}{{b}}$. ![The class](picture)

---
- So {SCRIPT}
- [A paper](https://example.org/paper), [a trap](javascript:ran=3), ![](https://example.org/a.png)
"""
bench = test_bench_why.bench
SECRET = 255, 0, 255


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if PROGRAM is None or shutil.which("sh") is None:
        pytest.skip("needs chromium on the PATH")
    started = Browser(tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture(scope="module")
def face():
    return np.ascontiguousarray(read_picture(SAMPLES["astronaut"].path)[:260])


def lecture_of(pixels, *fields, title=""):
    content = encode_picture(pixels)
    pictures = {"picture": StoredPicture(name="class.png", file=digest(content))}
    made = tuple(Scene(pictures=pictures, **each) for each in fields)
    return Lecture(title, made, {digest(content): content})


def rendered(folder, lecture, *options):
    write_lecture(folder / "talk.detscope", lecture)
    page = folder / "talk.html"
    assert run(["render", str(folder / "talk.detscope"), "-o", str(page), "--force", *options]) == 0
    return page


@pytest.fixture(scope="module")
def talk(tmp_path_factory, qapp, face):
    folder = tmp_path_factory.mktemp("talk")
    lecture = lecture_of(
        face,
        {"method": "nms", "step": "overlap", "title": SCRIPT, "caption": SCRIPT},
        {"method": "viola-jones", "step": "grouping", "title": "Votes", "question": "How many?"}
        | {"choices": (SCRIPT, "Dozens"), "answer": "B", "notes": NOTES},
        {"method": "viola-jones", "step": "result", "title": "Found"},
        {"kind": "text", "section": "Words", "title": "Summary", "text": SLIDE},
        title=SCRIPT,
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DETSCOPE_HOME", str(folder))
        patch.setattr(scenes, "_SCENE", 0)  # As few frames as a scene ever has.
        return rendered(folder, lecture)


def films_in(page):
    packed = re.findall(r'data-film="([^"]*)"', page.read_text("utf-8"))
    return [json.loads(zlib.decompress(base64.b64decode(each))) for each in packed]


def all_text(page):
    return page.read_text("utf-8") + json.dumps(films_in(page), ensure_ascii=False)


def pictures_in(page):
    packed = re.findall(r'data:image/\w+;base64,([^"]*)', page.read_text("utf-8"))
    return [Image.open(io.BytesIO(base64.b64decode(each))) for each in packed]


def go_on(browser, scene):
    return browser.press("PageDown").wait(f"document.querySelector('#scene-{scene}.current')")


@SIZES
def test_builds_bring_panels_and_terms_with_their_sentences(browser, talk, size):
    browser.open(talk, size)
    panels, sentences, shapes = [], [], []
    for _ in range(len(browser.value("[...document.querySelectorAll('.current .story li')]"))):
        if sentences:
            browser.click("#next")
        panels.append(browser.seen("figure, .formulas [data-part]", "dataset.part"))
        shapes.append(len(browser.seen("[data-part=picture] rect")))
        sentences += browser.seen(".story li")
    assert panels[0] == ["picture"] and panels[1] == ["picture", "latex", "term1"]
    assert shapes[1] > shapes[0]  # The shared area is a layer that the second build brings.
    assert "table" in panels[-1] and "table" not in panels[-2]
    assert len(set(sentences)) == len(panels) and re.search(r"IoU.*: 0\.\d\d", sentences[-1])
    assert sentences[-1] in browser.seen("#spoken")[0]
    assert r"\frac{{|A \cap B|}}" in browser.seen(".latex", "ariaLabel")[0]
    assert browser.value("document.documentElement.scrollWidth") == size[0]
    places = browser.places("figure")
    assert (len({round(each["x"]) for each in places}) == 1) == (size == PHONE)
    assert min(each["height"] for each in browser.places(".art text")) >= 10
    assert browser.press("ArrowLeft").seen(".story li") == [sentences[-2]]
    assert browser.requests == {talk.as_uri()} and not browser.complaints


@SIZES
def test_a_question_hides_its_scene_and_then_slider_and_playback_work(browser, talk, face, size):
    browser.open(talk, size, "#scene-2")
    assert browser.seen(".asked") == ["How many?"] and len(browser.seen(".art use")) == 1
    assert not browser.seen("figcaption, .formulas, .track")
    browser.click(".question button")
    assert browser.seen(".verdict") == ["No. It is B: Dozens"] and browser.seen("figcaption")
    while not re.search(r"part (\d+) of \1$", browser.seen("#place")[0]):
        browser.press("PageDown")
    own = browser.seen("figcaption")
    browser.click(".track:not(.playback) input", across=0.99)
    votes = int(browser.seen(".track output")[0])
    found = Run(get_method("viola-jones"), {"picture": face}, {"min_neighbors": votes})["result"]
    assert votes > 3 and f"min_neighbors {votes}" in browser.seen(".formulas")[0]
    assert browser.seen("figcaption")[0].endswith(f"{len(found.detections)} kept")
    browser.click(".playback button")
    assert browser.seen(".track output")[0] == "3"
    first = browser.seen(".playback output, .formulas")
    assert first[1].startswith("cluster 1 of") and browser.seen("figcaption")[0] == own[0]
    browser.wait("document.querySelector('.playback output').value.startsWith('cluster 2')")
    assert browser.seen(".formulas") != first[:1]
    assert browser.requests == {talk.as_uri()} and not browser.complaints


@SIZES
def test_pointing_at_a_box_gives_its_label_and_score(browser, talk, face, size):
    found = Run(get_method("viola-jones"), {"picture": face})["result"].detections
    picture = browser.open(talk, size, "#scene-3").places("[data-part=picture] use")[0]
    x0, y0, x1, y1 = found.boxes[0] * picture["width"] / face.shape[1]
    point = browser.tap if size == PHONE else browser.hover
    point(picture["x"] + (x0 + x1) / 2, picture["y"] + (y0 + y1) / 2)
    assert browser.seen("#tip") == [f"face {found.scores[0]:.0f}"]
    outline = browser.places("#tip")[0]
    assert (outline["x"], outline["width"]) == pytest.approx((picture["x"] + x0, x1 - x0), abs=3)
    assert not point(picture["x"] + 2, picture["y"] + picture["height"] / 2).seen("#tip")


def test_the_users_text_stays_text_and_the_policy_stops_the_rest(browser, talk):
    browser.open(talk)
    assert browser.seen("h2, .text") == [f"1. {SCRIPT}", SCRIPT]
    assert browser.value("[document.title, window.ran, document.scripts.length]") == [
        SCRIPT, None, 1,
    ]  # fmt: skip
    assert browser.requests == {talk.as_uri()} and not browser.complaints
    browser.value(
        "document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 3'}))"
    )
    assert browser.value("window.ran") is None
    assert browser.value("fetch('data:,1').then(() => 'read', () => 'refused')") == "refused"


@SIZES
def test_a_text_slide_is_real_text_and_comes_block_by_block(browser, talk, size):
    browser.open(talk, size, "#scene-4")
    assert browser.seen(".prose strong, figcaption") == ["IoU", "The class"]
    assert browser.seen(".prose .latex", "ariaLabel") == [r"\frac{a}{b}"]
    assert not browser.seen(".prose li")
    assert browser.press("PageDown").seen(".prose li")[0].startswith("So <script>window.ran = 1")
    assert browser.seen(".prose a", "href") == ["https://example.org/paper"]
    assert browser.value("window.ran") is None
    assert browser.requests == {talk.as_uri()} and not browser.complaints


def test_private_notes_stay_out_unless_asked_for(app, talk, tmp_path, monkeypatch, capsys):
    assert NOTES not in all_text(talk)
    lecture = Lecture("Talk", (Scene(kind="text", text="Hello", notes=NOTES),))
    page = rendered(tmp_path, lecture, "--notes")
    assert NOTES in all_text(page)
    assert run(["render", "classic", "-o", str(tmp_path / "talk.pdf"), "--notes"]) == 2
    assert "--notes" in capsys.readouterr().err
    monkeypatch.setattr("gui.tools.export.actions.choose_destination", lambda *_: page)
    app.open("nms").window.lectures.open(tmp_path / "talk.detscope")
    app.settle(background=True).window.menus.actions["Export for the browser…"].trigger()
    assert "Hello" in all_text(page) and NOTES not in all_text(page)
    app.window.menus.actions["Export for the browser, with my notes…"].trigger()
    assert NOTES in all_text(page)


def test_a_formula_keeps_its_tints_and_nothing_that_runs():
    given = '<b class="kept" onclick="x()">1 &lt; 2</b><img src=x><sup><a href="data:,">2</a>'
    assert rich(given) == '<b data-role="kept">1 &lt; 2</b><sup><a>2</a></sup>'


def test_the_keyboard_reaches_every_scene_and_each_has_a_link(browser, talk):
    browser.open(talk).press("End").wait("location.hash === '#scene-4'")
    browser.press("PageUp").wait("location.hash === '#scene-3'")
    assert browser.value("document.activeElement.textContent") == "3. Found"
    assert re.search(r"part (\d+) of \1$", browser.seen("#place")[0])
    go_on(browser, 4).click("summary").press("Tab").press("Enter")
    browser.wait("document.querySelector('#scene-1.current')")
    assert not browser.seen("header a")
    nodes = browser.ask("Accessibility.getFullAXTree")["nodes"]
    named = {
        (x["role"]["value"], x["name"]["value"]) for x in nodes if not x["ignored"] and "name" in x
    }
    assert {("button", "Next"), ("heading", f"1. {SCRIPT}")} <= named
    assert ("slider", "Playhead") in named
    assert all(name for role, name in named if role in ("image", "slider", "button", "link"))


def test_it_prints_a_page_a_scene_and_reads_whole_without_the_script(browser, talk):
    before = browser.open(talk).seen("figure", "dataset.part")
    assert len(re.findall(rb"/Type\s*/Page\b", browser.pdf())) == 4
    assert browser.seen("figure", "dataset.part") == before
    browser.open(talk, scripts=False)
    assert len(browser.seen("h2")) == 4 and not browser.seen("footer")
    assert len(browser.seen(".art > svg, .prose")) == len(browser.seen("figure")) > 6


def test_a_picture_that_every_frame_shows_is_stored_once(talk):
    stored = [each.tobytes() for each in pictures_in(talk)]
    assert len(stored) == len(set(stored))
    uses = re.findall(r'href=\\"(#\w+)', json.dumps(films_in(talk)))
    assert len(uses) > 2 * len(set(uses)) and talk.stat().st_size < 500_000


def test_a_scene_that_has_spent_its_share_gets_fewer_frames(qapp, face, tmp_path, monkeypatch):
    lecture, counts = lecture_of(face, {"method": "nms", "step": "overlap"}), []
    for whole in (10**7, 1000):
        monkeypatch.setattr(scenes, "_WHOLE", whole)
        labels = films_in(rendered(tmp_path, lecture))[0]["tracks"][0]["labels"]
        assert (labels[0], labels[-1]) == ("pair 1 of 28", "pair 28 of 28")
        counts.append(len(labels))
    assert counts == [20, 5]


def secret_pixels(page):
    arrays = (np.asarray(each.convert("RGB"), int) for each in pictures_in(page))
    return sum(int((abs(each - SECRET).max(axis=2) < 70).sum()) for each in arrays)


@pytest.mark.parametrize("step", ["cells", "gradients"])
def test_what_is_zoomed_out_of_sight_stays_out_of_the_file(qapp, face, tmp_path, monkeypatch, step):
    """The playback's close-up would pass over the secret, and so would the question's picture."""
    monkeypatch.setattr(scenes, "_SCENE", 0)
    pixels = face.copy()
    pixels[150:] = SECRET
    scene = {"method": "hog", "step": step, "question": "Where?"}
    scene["selection"] = {"point": [120, 40]}
    assert secret_pixels(rendered(tmp_path, lecture_of(pixels, scene))) > 1000
    page = rendered(tmp_path, lecture_of(pixels, scene | {"zooms": {"picture": (3, 0.5, 0.2)}}))
    assert pictures_in(page) and secret_pixels(page) == 0


def test_a_step_holds_no_path_or_metadata_from_the_command_or_the_menu(
    app, face, tmp_path, monkeypatch
):
    monkeypatch.setattr(tracks, "_LEAST_VALUES", 2)
    monkeypatch.setattr(scenes, "_SCENE", 0)
    exif, photo = Image.Exif(), tmp_path / "Private folder" / "class.jpg"
    exif[0x0110] = "SecretCamera"
    photo.parent.mkdir()
    Image.fromarray(face).save(photo, exif=exif)
    app.open("viola-jones", "result", picture=photo)
    pages = tmp_path / "menu.html", tmp_path / "command.html"
    monkeypatch.setattr("gui.tools.export.actions.choose_destination", lambda *_: pages[0])
    app.window.menus.actions["Export it for the browser…"].trigger()
    assert not app.settle().message
    assert run(["render", "viola-jones", str(photo), "-o", str(pages[1])]) == 0
    for page in pages:
        text = all_text(page)
        assert f"{tally(app.run[RESULT].detections)} found" in text and "Private folder" not in text
        assert str(tmp_path) not in text and "SecretCamera" not in text
        assert not any({"exif", "xmp", "icc_profile"} & {*each.info} for each in pictures_in(page))


def test_the_benchs_report_has_its_views_and_a_slider(app, bench, browser, tmp_path, monkeypatch):
    page, tab = tmp_path / "report.html", bench.accuracy
    monkeypatch.setattr("gui.tools.export.actions.choose_destination", lambda *_: page)
    assert not tab.share.isEnabled()
    push(app, tab.start)
    push(app, tab.share)
    assert str(tmp_path) not in all_text(page)
    browser.open(page)
    assert browser.seen(".formulas") == [tab.counts.text()]
    assert "Finds 18 of 20" in browser.click(".track input", across=0.01).seen(".formulas")[0]
    titles = browser.value("[...document.querySelectorAll('header a')].map(x => x.textContent)")
    assert {"Why missed: all objects", "AP by class", "Confusion", "Errors: missed"} <= {*titles}
    browser.open(page, fragment=f"#scene-{titles.index('AP by class') + 1}")
    assert CAT in browser.seen(".art text")
    browser.open(page, fragment=f"#scene-{titles.index('Errors: background') + 1}")
    assert browser.seen("figcaption") == ["003.png: dog 0.900"] and not browser.complaints
