import subprocess
import sys
from graphlib import TopologicalSorter

import grimp


def test_no_files_import_each_other_in_a_circle():
    """Imports inside functions, and those for types alone, count too."""
    graph = grimp.build_graph("algorithms", "gui", "cli", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 400


def test_the_window_comes_up_without_the_slow_libraries():
    slow = "{'numba', 'onnxruntime', 'av', 'scipy', 'sklearn', 'ziamath', 'pyqtgraph', 'superqt'}"
    script = f"import sys, cli.window, gui.app.window; print(*{slow} & sys.modules.keys())"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (0, [])
