"""The options of `lifeloom render`."""

from xml.etree import ElementTree

import pytest
from PIL import Image

from lifeloom.render.palette import THEMES


def test_a_loop_in_own_colours_at_a_cell_size(cli):
    options = "--loop --cell-size 5 --region 0,0,6,6 --colours white,1=rgb(0,0,128) -o a.gif"
    assert cli("render", "glider", *options.split())[0] == 0
    with Image.open("a.gif") as gif:
        assert (gif.n_frames, gif.size) == (4, (30, 30))
        assert sorted(gif.convert("RGB").getcolors()) == [(125, (0, 0, 128)), (775, (255,) * 3)]


def test_a_picture_has_the_ages_of_the_generations_that_were_run(cli):
    options = "-g 300 --colouring age --cell-size 1 --region=-1,-1,5,5 -o a.png"
    assert cli("render", "blinker", *options.split())[0] == 0
    young, *_, old = THEMES["dark"].ages
    assert {(2, young), (1, old)} < set(Image.open("a.png").getcolors())


def test_an_svg_has_each_cells_own_age_when_cells_are_smaller_than_pixels(cli):
    options = "-g 120 --colouring age --pixels 4 --region=-16,-16,32,32 -o a.svg"
    assert cli("render", "blinker", *options.split())[0] == 0
    young, *_, old = (f"#{bytes(colour).hex()}" for colour in THEMES["dark"].ages)
    paths = ElementTree.parse("a.svg").findall("{*}path")
    assert {path.get("fill"): path.get("d").count("M") for path in paths} == {young: 2, old: 1}


def test_an_svg(cli):
    assert cli("render", "glider", "-o", "a.svg")[0] == 0
    assert ElementTree.parse("a.svg").findtext("{*}title").lower() == "glider"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("glider --loop -o a.png", "for animations"),
        ("diehard --loop -o a.gif", "a loop needs"),
        ("glider --colours whte -o a.png", "'whte' is not a colour"),
        ("glider --colours 2=red -o a.png", "no state 2"),
        ("glider --cell-size 9000 -o a.svg", "smaller cells"),
    ],
)
def test_refusals(cli, arguments, message):
    status, _, error = cli("render", *arguments.split())
    assert status and message in error
