"""The examples run, and a notebook shows each figure once."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"
NOTEBOOKS = sorted(EXAMPLES.glob("*.ipynb"))

pytest.importorskip("matplotlib")


@pytest.fixture
def execute(monkeypatch):
    """A function that runs a notebook's cells, and returns each one's outputs."""
    pytest.importorskip("ipykernel")
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    monkeypatch.delenv("MPLBACKEND", raising=False)

    def run(sources):
        notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
        nbclient.execute(notebook, cwd=str(EXAMPLES), timeout=120)
        return [cell.outputs for cell in notebook.cells]

    return run


def pictures(outputs):
    return sum("image/png" in output.get("data", {}) for output in outputs)


def test_the_script_runs_without_a_display(tmp_path):
    command, environment = [sys.executable, EXAMPLES / "first_fit.py"], os.environ | {"MPLBACKEND": "agg"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "F-statistic: 89.57 on 1 and 48 DF" in done.stdout


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_without_warnings_and_was_saved_with_its_output(execute, path):
    import nbformat

    saved = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    for cell, outputs in zip(saved, execute([cell.source for cell in saved]), strict=True):
        assert not [output for output in outputs if "Warning" in output.get("text", "")]
        assert (bool(outputs), pictures(outputs)) == (bool(cell.outputs), pictures(cell.outputs)), cell.source


def test_a_figure_shows_once_however_the_cell_ends(execute):
    start = "import pandas as pd, regress\nm = regress.fit('dist ~ speed', pd.read_csv('../data/cars.csv'))\n"
    expected = {
        start + "m.plot()": 1,
        "m.plot_fit();": 1,
        "figure = m.plot_f()": 1,
        "m.plot_added('speed')\nprint('done')": 1,
        "m.plot_f()\nm.plot_coefficients()": 2,
        "display(m.plot_f())": 1,
        "import matplotlib.pyplot as plt\nm.plot_f()\nplt.show()": 1,
        "m.plot_f(ax=plt.subplots()[1])": 1,
        "1 + 1": 0,
    }
    assert dict(zip(expected, map(pictures, execute(expected)), strict=True)) == expected
