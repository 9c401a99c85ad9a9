import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from algorithms.formats import lectures
from algorithms.formats.lectures import read_lecture, shipped_lecture, write_lecture
from algorithms.pipeline import InputError

FIXTURE = Path(__file__).parents[2] / "fixtures" / "version-1.detscope"


def rewritten(path, change):
    with zipfile.ZipFile(FIXTURE) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name == "lecture.json":
                change(script := json.loads(content))
                content = json.dumps(script)
            target.writestr(name, content)
    return path


def test_saving_a_shipped_lecture_puts_its_pictures_inside(tmp_path):
    shipped = shipped_lecture("tuning")
    write_lecture(tmp_path / "a.detscope", shipped)
    saved = read_lecture(tmp_path / "a.detscope")
    samples = {each.sample for scene in shipped.scenes for each in scene.pictures.values()}
    assert len(saved.files) == len(samples) > 1
    for before, after in zip(shipped.scenes, saved.scenes, strict=True):
        assert after.caption == before.caption
        for role, picture in before.pictures.items():
            assert after.pictures[role].sample is None
            assert (saved.pixels(after.pictures[role]) == shipped.pixels(picture)).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda script: script.update(version=3, holograms=[]), "newer detscope"),
        (lambda script: script["scenes"][0].update(kind="hologram"), "scenes.0.kind"),
        (lambda script: script["scenes"][0].update(answer="A"), "letter of a choice"),
        (lambda script: script["scenes"][0].update(zooms=[[2]]), "scenes.0.zooms"),
        (lambda script: script["scenes"][0].pop("step"), "scenes.0: .*needs a step"),
        (lambda script: script["scenes"][0].update(model="/etc/model.xml"), "scenes.0.model"),
        (lambda script: script["scenes"][0].update(model_files={"../x": "0" * 64}), "model_files"),
        (
            lambda script: script["scenes"][0]["pictures"]["picture"].update(file="0" * 64),
            "damaged",
        ),
    ],
)
def test_a_file_that_is_not_ours_to_read_is_refused(tmp_path, change, cause):
    before = (path := rewritten(tmp_path / "a.detscope", change)).read_bytes()
    with pytest.raises(InputError, match=f"a.detscope: .*{cause}"):
        read_lecture(path)
    assert path.read_bytes() == before and [*tmp_path.iterdir()] == [path]


@pytest.mark.parametrize("name", ["contents", "selections"])
def test_format_1_is_migrated_field_for_field_and_saved_as_format_2(tmp_path, name):
    old = FIXTURE.parent / "0.1.0" / f"{name}.detscope"
    lecture = read_lecture(old)
    with zipfile.ZipFile(old) as archive:
        stored = json.loads(archive.read("lecture.json"))["scenes"]
    for before, scene in zip(stored, lecture.scenes, strict=True):
        assert (scene.kind, scene.caption, scene.notes) == ("step", before.pop("note"), "")
        zoomed = {tuple(each) for each in before.pop("zooms") if each[0] > 1}
        assert {each for each in scene.zooms.values() if each[0] > 1} == zoomed
        assert scene.model_dump(mode="json").items() >= before.items()
    write_lecture(new := tmp_path / "a.detscope", lecture)
    with zipfile.ZipFile(new) as archive:
        assert json.loads(archive.read("lecture.json"))["version"] == 2
    assert read_lecture(new) == lecture


def test_a_file_that_unpacks_to_over_2_gb_is_refused_before_unpacking(tmp_path, monkeypatch):
    with zipfile.ZipFile(path := rewritten(tmp_path / "a.detscope", dict), "a") as archive:
        archive.writestr("files/large", b"")
        archive.getinfo("files/large").file_size = 2_100_000_000
    with pytest.raises(InputError, match=r"unpacks to 2\.1 GB, over the limit of 2 GB"):
        read_lecture(path)
    with zipfile.ZipFile(FIXTURE) as archive:  # Pictures count as their pixels.
        monkeypatch.setattr(lectures, "MAX_UNPACKED", sum(e.file_size for e in archive.infolist()))
    with pytest.raises(InputError, match="unpacks to"):
        read_lecture(FIXTURE)


def test_random_damage_is_refused_or_harmless(tmp_path):
    rng, sound = np.random.default_rng(0), np.frombuffer(FIXTURE.read_bytes(), np.uint8)
    whole, refused = read_lecture(FIXTURE), 0
    for _ in range(300):
        damaged = sound[: len(sound) - rng.choice([0, 0, 0, rng.integers(len(sound))])].copy()
        damaged[rng.integers(-300, 600) % len(damaged)] = rng.integers(256)
        (path := tmp_path / "a.detscope").write_bytes(damaged.tobytes())
        try:
            assert read_lecture(path) == whole
        except InputError as error:
            refused += "a.detscope: " in str(error)
    assert refused > 150


def test_being_killed_while_saving_leaves_the_earlier_file_whole(tmp_path):
    (path := tmp_path / "a.detscope").write_bytes(FIXTURE.read_bytes())
    dying = (
        "import os, pathlib, sys; from algorithms.formats import lectures\n"
        "lectures.checkpoint = lambda: os._exit(9)\n"
        "lectures.write_lecture(pathlib.Path(sys.argv[1]), lectures.shipped_lecture('tuning'))"
    )
    assert (
        subprocess.run(
            [sys.executable, "-c", dying, path], cwd=Path(__file__).parents[3]
        ).returncode
        == 9
    )
    assert path.read_bytes() == FIXTURE.read_bytes()
