import sys
from importlib import import_module
from pathlib import Path

import algorithms  # noqa: F401  Before NumPy, as in the window and the commands.

print("| Work | Beside | Ours | Theirs | Ratio | Target |\n| --- | --- | --- | --- | --- | --- |")
for path in sorted(Path(__file__).parent.glob("bench_*.py")):
    if sys.argv[1:] and path.stem.removeprefix("bench_") not in sys.argv[1:]:
        continue
    for row in import_module(f"tests.benchmarks.{path.stem}").measure():
        factor = {"ms": 1e3, "MB": 1e-6}[row.unit]
        sides = " | ".join(f"{each * factor:,.1f} {row.unit}" for each in (row.ours, row.theirs))
        ratio = row.ours / row.theirs
        print(f"| {row.work} | {row.beside} | {sides} | {ratio:.3g} | {row.target:g} |", flush=True)
