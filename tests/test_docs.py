"""Every `python` and `console` block of a page runs, in order, in an empty folder."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
import typer

import wugsmith as ws
from wugsmith.cli import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


@pytest.fixture
def enter_folder(request, tmp_path, monkeypatch):
    def enter_folder(code):
        if re.search(r"data\.(load|fetch)|data fetch|sampling\.|wugsmith report", code):
            monkeypatch.setenv("WUGSMITH_DATA", str(request.getfixturevalue("real_data")))
        monkeypatch.chdir(tmp_path)

    return enter_folder


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_page(page, enter_folder, run):
    enter_folder("".join(code for _, code in blocks(page)))
    names = {}
    for language, code in blocks(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for command in re.findall(r"^\$ wugsmith (.*)", code, re.MULTILINE):
            arguments, _, target = command.partition(" > ")
            finished = run(*shlex.split(arguments, comments=True))
            assert finished.status == 0, finished.err
            if target:
                Path(target.split()[0]).write_text(finished.out, encoding="utf-8")


@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.py")), ids=lambda s: s.name)
def test_example(script, enter_folder, capsys):
    enter_folder(script.read_text(encoding="utf-8"))
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for link in re.findall(r"\]\((?!http)([^)]+)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / (name or page.name)
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings], link


def test_the_reference_is_complete():
    text = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    names = {name for module in (ws, ws.data, ws.eval, ws.fst) for name in module.__all__}
    assert {n for n in names if f"`{n}`" not in text and f"`ws.{n}.`" not in text} == {
        "__version__"
    }
    for name, command in typer.main.get_command(app).commands.items():
        (row,) = re.findall(rf"^\| (?:`\w+`, )?`{name}`.*\|.*\|.*\|$", text, re.MULTILINE)
        assert all(f"`{own}`" in row for own in getattr(command, "commands", ()))
