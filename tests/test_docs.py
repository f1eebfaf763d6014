"""Every example in the README and the manual runs, and every public name is in the manual."""

import doctest
import re
from pathlib import Path

import pytest

import regress

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(python|pycon)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    """A page's examples share their names, and start with none. Blank lines and line ends are not compared."""
    for folder in ("data", "docs/images"):
        (tmp_path / folder).mkdir(parents=True)
    for table in (ROOT / "data").glob("*.csv"):
        (tmp_path / "data" / table.name).write_bytes(table.read_bytes())
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    for kind, text in blocks(page):
        if kind == "python":
            exec(compile(text, page.name, "exec"), names)
            continue
        marked = re.sub(r"^\n(?!\n*(>>>|\Z))", "<BLANKLINE>\n", text, flags=re.MULTILINE)
        example = doctest.DocTestParser().get_doctest(marked, names, page.name, page.name, 0)
        assert not runner.run(example, clear_globs=False).failed
        names = example.globs


def test_every_public_name_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    public = [*regress.__all__, *(name for name in dir(regress.Model) if not name.startswith("_"))]
    assert [name for name in public if not re.search(rf"[`.]{name}\b", manual)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]+\.\w+|[\w./]+/)[^)]*\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
