"""Seeded damage to files: what a bad copy, a careless edit or another tool may do."""

import io
import re
import zipfile

import numpy as np

from algorithms.pipeline import InputError

_WORD = re.compile(rb'"[^"\n]*"|-?\d[\d.e+-]*|[A-Za-z_]+')
_ODD_WORDS = [
    *(b"", b"0", b"-1", b"1", b"2", b"7", b"0.5", b"300", b"65536", b"4294967296", b"1e30"),
    *(b"1e999", b"nan", b"NaN", b"null", b"true", b"[]", b"{}", b'""', b"[1, 2]", b"word"),
    *(b'"\\u0000"', b'"\\ud800"', b"9" * 5000, b"\xff", b"\0"),
]


def damaged(content, rng):
    """Give `content` with one fault. In an archive it is mostly inside a member."""
    if content.startswith(b"PK") and rng.random() < 0.8:
        return _repacked(content, rng)
    at = int(rng.integers(len(content) if rng.random() < 0.7 else min(len(content), 128)))
    end, words = at + int(rng.integers(1, 40)), list(_WORD.finditer(content[:20_000]))
    match rng.integers(10 if words else 4):
        case 0:
            return content[:at]
        case 1:
            return content[:at] + content[end:]
        case 2:
            return content[:end] + content[at:]
        case 3:
            return content[:at] + rng.bytes(1) + content[at + 1 :]
    word = words[rng.integers(len(words))]
    return (
        content[: word.start()] + _ODD_WORDS[rng.integers(len(_ODD_WORDS))] + content[word.end() :]
    )


def _repacked(content, rng):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed, "w") as new:
        names = old.namelist()
        victim = next((n for n in names if n.endswith(".json") and rng.random() < 0.8), None)
        victim = victim or names[rng.integers(len(names))]
        for name in names:
            member = old.read(name)
            if name != victim:
                new.writestr(name, member)
            elif rng.random() < 0.9:
                new.writestr(name, damaged(member, rng))
    return packed.getvalue()


def assert_damage_is_named(path, use, rounds):
    """Damage a file again and again. `use()` must work, or give one line that names a file."""
    sound, refused = path.read_bytes(), 0
    use()
    for seed in range(rounds):
        path.write_bytes(damaged(sound, np.random.default_rng(seed)))
        try:
            use()
        except InputError as error:
            refused += 1
            message = str(error)
            assert str(path.parent) in message and "\n" not in message, (seed, message)
            assert len(message) < 600 + 2 * len(str(path)), (seed, message[:200])
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    path.write_bytes(sound)
    return refused
