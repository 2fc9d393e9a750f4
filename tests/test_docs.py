"""The examples in the manual, and those in each released one, run and print what it says."""

import doctest
import re
import shlex
from pathlib import Path

import nbclient
import nbformat
import pytest
from PIL import Image

from lifeloom import Pattern

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RELEASED = ROOT / "tests" / "released" / "manual.md"
PAGES_OF_0_2_0 = sorted((ROOT / "tests" / "released" / "0.2.0" / "manual").glob("*.md"))
REWORDED = {"0  5 more cells": "0  gun, emitting 1 x glider, 5 more cells"}
"""What 0.1.0's examples printed, and what they print now. The changelog lists each."""


def blocks(page):
    return re.findall(
        r"^```(python|pycon|console)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL
    )


def pages_to_run():
    """Return each page that has examples, but not a released one whose examples begin a current page."""
    current = [page for page in PAGES if blocks(page)]
    assert len(PAGES_OF_0_2_0) == 9
    changed = [
        old
        for old in PAGES_OF_0_2_0
        if not any(blocks(page)[: len(blocks(old))] == blocks(old) for page in current)
    ]
    return [RELEASED, *changed, *current]


@pytest.mark.parametrize(
    "page",
    pages_to_run(),
    ids=lambda page: f"0.2.0-{page.name}" if page in PAGES_OF_0_2_0 else page.name,
)
def test_examples(page, cli, capsys):
    names = {}
    assert blocks(page)
    for language, text in blocks(page):
        for old, new in REWORDED.items() if page == RELEASED else ():
            text = text.replace(old, new)
        if language == "python":
            exec(text, names)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            assert not doctest.DocTestRunner().run(example, clear_globs=False).failed
            names = example.globs
        else:
            capsys.readouterr()
            for command, expected in re.findall(
                r"^\$ lifeloom (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE
            ):
                assert cli(*shlex.split(command))[:2] == (0, expected)


def test_the_readmes_search_finds_and_draws_the_copperhead(cli):
    """These commands have no `$` prompt, so that `make precompile` leaves their loops off its list."""
    commands = re.findall(r"^lifeloom ((?:search|render) .*)", PAGES[0].read_text(), re.MULTILINE)
    assert [cli(*shlex.split(command))[0] for command in commands] == [0, 0]
    copperhead = Pattern.load("copperhead").outcome().apgcode
    assert Pattern.load("ship.rle").outcome().apgcode == copperhead
    with Image.open("ship.gif") as drawn, Image.open(ROOT / "docs/images/copperhead.gif") as shown:
        assert (drawn.size, drawn.n_frames) == (shown.size, 10)


def anchors(page):
    """Return the names by which a link can lead to the headings of a page."""
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    links = [
        (page.name, page.parent / (path or page.name), anchor)
        for page in [*PAGES, ROOT / "CHANGELOG.md"]
        for path, anchor in re.findall(r"\]\(([^)#:]*)#?([\w-]*)\)", page.read_text())
    ]
    assert len(links) > 20
    broken = [
        (name, target.name, anchor)
        for name, target, anchor in links
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def shown_by(name):
    notebook = nbformat.read(ROOT / "examples" / name, 4)
    nbclient.execute(notebook, timeout=200, startup_timeout=200)
    return [
        output.data
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        if "data" in output
    ]


def test_the_notebook_of_stacks_draws_its_figures():
    assert sum("image/png" in data for data in shown_by("stacks.ipynb")) == 4


def test_the_notebook_of_rules_shows_a_ship_flying():
    assert any("image/gif" in data.get("text/html", "") for data in shown_by("rules.ipynb"))


def test_the_tour_runs_and_shows_pictures():
    shown = shown_by("tour.ipynb")
    assert sum("image/png" in data for data in shown) == 2
    assert any("image/gif" in data.get("text/html", "") for data in shown)
    assert any(data["text/plain"] == "166666666713" for data in shown)
