"""The code that users read: docstrings, the pages of the manual, and the examples."""

import doctest
import importlib
import json
import re
import runpy
from contextlib import contextmanager
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import irisfuse
from irisfuse.exceptions import MissingExtraError, WeightsError

pytestmark = pytest.mark.filterwarnings("ignore::irisfuse.exceptions.RejectionWarning")

ROOT, PACKAGE = Path(__file__).parents[1], Path(irisfuse.__file__).parent
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


def each(paths, root, containing=""):
    found = sorted(path for path in paths if containing in path.read_text(encoding="utf-8"))
    return pytest.mark.parametrize("path", found, ids=lambda path: path.relative_to(root).as_posix())


@contextmanager
def skipping_what_is_not_installed():
    try:
        yield
    except (MissingExtraError, WeightsError) as error:
        pytest.skip(str(error))


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield
    plt.close("all")


@each(PACKAGE.rglob("*.py"), PACKAGE, containing=">>> ")
def test_docstring_examples_print_what_they_show(path):
    if path.parent.name == "nn":
        pytest.importorskip("torch")
    module = importlib.import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))
    with skipping_what_is_not_installed():
        try:
            result = doctest.testmod(module, raise_on_error=True)
        except doctest.UnexpectedException as wrapped:
            raise wrapped.exc_info[1] from None
        except doctest.DocTestFailure as failure:
            pytest.fail(f"{failure.example.source}gave {failure.got}")
    assert result.failed == 0


@each([ROOT / "README.md", *ROOT.glob("docs/**/*.md")], ROOT, containing="```python")
def test_a_page_runs_from_top_to_bottom(path):
    with skipping_what_is_not_installed():
        exec("\n".join(BLOCK.findall(path.read_text(encoding="utf-8"))), {"__name__": "page"})


@each(ROOT.glob("examples/*.ipynb"), ROOT)
def test_a_notebook_runs_and_holds_no_output(path):
    cells = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
    assert not any(cell["outputs"] for cell in cells)  # An output could show a real eye.
    names = {"__name__": "notebook"}
    with skipping_what_is_not_installed():
        exec("\n".join("".join(cell["source"]) for cell in cells), names)
    assert names["report"].cmc[0] > 0.5


@each(ROOT.glob("examples/*.py"), ROOT)
def test_a_script_runs(path, capsys):
    runpy.run_path(str(path), run_name="__main__")
    assert capsys.readouterr().out


def test_the_reference_covers_every_public_package():
    listed = set(re.findall(r"automodule:: irisfuse\.(\w+)", (ROOT / "docs/api.rst").read_text()))
    assert listed == {path.parent.name for path in PACKAGE.glob("*/__init__.py")} - {"cli"} | {"exceptions"}
