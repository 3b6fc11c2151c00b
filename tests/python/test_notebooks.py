import runpy
from pathlib import Path

import nbformat
import pytest

NOTEBOOKS = sorted((Path(__file__).resolve().parents[2] / "notebooks").glob("*.ipynb"))


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def figure_count(notebook):
    return sum("image/png" in output.get("data", {}) for output in outputs(notebook))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_is_committed_with_its_figures(path, root):
    committed = nbformat.read(path, as_version=4)
    executed = runpy.run_path(root / "python" / "execute_notebooks.py")["execute"](path)
    assert figure_count(committed) == figure_count(executed) > 0
    assert path.stat().st_size < 250_000
    for output in outputs(committed):
        assert output.get("name") != "stderr"
        shown = output.get("text", "") + output.get("data", {}).get("text/plain", "")
        assert not any(folder in shown for folder in ("/tmp/", "/home/", "/root/", "/usr/"))
