"""Loops, a following camera, cell sizes, one's own colours and SVG."""

import re
from itertools import islice
from xml.etree import ElementTree

import numpy as np
import pytest
from oracle import Oracle, live

from lifeloom import CustomLifeException, World, animate, load, loads, picture
from lifeloom.render.palette import THEMES


def arrays(animation):
    return [np.asarray(frame.convert("RGB")) for frame in animation.frames()]


def lit(frame):
    """Return the pixels of a frame that are light, measured from the corner of their box, and that corner."""
    points = np.argwhere(frame.min(axis=2) > 128)[:, ::-1]
    return {tuple(each) for each in (points - points.min(axis=0)).tolist()}, points.min(axis=0)


def shape_of(cells):
    left, top = map(min, zip(*cells, strict=True))
    return {(x - left, y - top) for x, y in cells}


@pytest.mark.parametrize(("name", "period"), [("block", 1), ("queen-bee-shuttle", 30), ("lwss", 4)])
def test_a_loop_is_each_generation_of_one_period(name, period):
    oracle = Oracle.of(live(load(name)))
    frames = arrays(animate(load(name), loop=True, cell_size=1))
    assert len(frames) == period
    for frame in frames:
        assert lit(frame)[0] == shape_of(oracle.cells)
        oracle.step()


@pytest.mark.parametrize("name", ["pulsar", "glider", "gosper-glider-gun", "blinker-puffer"])
@pytest.mark.parametrize("colouring", ["age", "activity"])
def test_a_loop_has_no_seam(name, colouring):
    """A loop that starts one generation later has the same frames, with the first one last."""
    world, region = load(name), load(name).extent.grown(6)
    style = {"colouring": colouring, "trails": True, "cell_size": 8, "region": region}
    first, later = (arrays(animate(world, start, loop=True, **style)) for start in (0, 1))
    assert not np.array_equal(first[0], later[0])
    assert np.array_equal(first[1:] + first[:1], later)


def test_a_loop_starts_once_the_pattern_has_settled_and_spreads_its_frames():
    tetromino = World.from_cells([(0, 0), (1, 0), (2, 0), (1, 1)])
    assert [len(lit(each)[0]) for each in arrays(animate(tetromino, loop=True, cell_size=1))] == [
        12,
        12,
    ]
    assert len(arrays(animate(load("pentadecathlon"), loop=True, stride=4))) == 4
    assert len(arrays(animate(load("glider", size=6, wrap=True), loop=True))) == 24


def test_a_following_camera_holds_a_ship_steady():
    frames = arrays(animate(load("lwss"), 200, follow=True, cell_size=1))
    assert max(frames[0].shape) < 14 and len(frames) == 201
    assert [len(lit(each)[0]) for each in frames] == list(islice([9, 12] * 101, 201))
    assert np.ptp([lit(each)[1] for each in frames], axis=0).max() <= 2


def test_a_following_camera_outlives_its_pattern():
    assert len(arrays(animate(World.from_cells([(0, 0)]), 3, follow=True))) == 4
    assert len(arrays(animate(World(), 0, follow=True))) == 1


def test_cells_have_the_size_and_the_colours_that_are_asked_for():
    world = loads("x = 2, y = 1, rule = /2/3\nAB!")
    style = {"cell_size": 7, "region": (0, 0, 3, 1)}
    image = picture(world, colours={0: "ivory", 1: "#ff0", 2: (1, 2, 3), "grid": "red"}, **style)
    assert image.size == (21, 7)
    expected = [(255, 255, 0), (255, 0, 0), (1, 2, 3), (255, 255, 240)]
    assert [image.getpixel((x, 3)) for x in (3, 7, 10, 17)] == expected
    framed = picture(load("block"), cell_size=5, size=(40, 20), colours=["white"])
    assert sorted(framed.getcolors()) == [(100, THEMES["light"].live), (700, (255, 255, 255))]


@pytest.mark.parametrize("theme", ["light", "paper"])
def test_live_cells_stand_out_from_a_light_background(theme):
    def luminance(colour):
        return ((np.array(colour) / 255 + 0.055) / 1.055) ** 2.4 @ (0.2126, 0.7152, 0.0722) + 0.05

    colours = [THEMES[theme].age_colour(age, 100) for age in range(1, 101)]
    for rule, states in (("/2/12", 12), ("JvN29", 29), ("WireWorld", 4)):
        world = World.from_array(np.arange(1, states)[None], rule=rule)
        colours += [each for _, each in picture(world, cell_size=1, theme=theme).getcolors()]
    background = luminance(THEMES[theme].interface[0])
    assert min(background / luminance(each) for each in colours) > 2.75


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda ship: animate(ship), "or loop=True"),
        (lambda _: animate(load("diehard"), loop=True), "extinct"),
        (lambda ship: picture(ship, "a.gif"), ".png or .svg"),
        (lambda ship: picture(ship, cell_size=0), "a cell's size"),
        (lambda ship: picture(ship, cell_size=5000), "smaller cells"),
        (lambda ship: picture(ship, colours="red"), "a list"),
        (lambda ship: picture(ship, colours=["#12345678"]), "not a colour"),
        (lambda ship: picture(ship, colours={"sky": "red"}), "grid, young, old"),
        (lambda ship: animate(ship, 1, colours={2: "red"}), "no state 2"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(CustomLifeException, match=message):
        call(load("glider"))


def is_inside(point, corners):
    """Return whether a point is in a polygon, by counting the sides that are to its right."""
    (x, y), sides = point, zip(corners, corners[1:] + corners[:1], strict=True)
    return (
        sum((b > y) != (d > y) and x < a + (y - b) * (c - a) / (d - b) for (a, b), (c, d) in sides)
        % 2
    )


def polygons_of(path):
    """Return the corners in pixels of each outline in an SVG's path: a move, and then relative steps."""
    width, _, _, height, left, top = map(float, path.get("transform")[len("matrix(") : -1].split())
    outlines = [re.findall(r"-?\d+", each) for each in re.findall("M(.*?)z", path.get("d"))]
    corners = [np.array(each, int).reshape(-1, 2).cumsum(axis=0) for each in outlines]
    return [(each * (width, height) + (left, top)).tolist() for each in corners]


@pytest.mark.parametrize("rule", ["Life", "B2/S34H", "R1,C0,M0,S3..5,B4..4,NL"])
def test_an_svg_has_the_shapes_of_the_png(rule):
    world = World(World.random(5, seed=2, rule=rule, size=None).pattern().shift(-3, 8))
    image = picture(world, "a.svg", cell_size=9, colours=["white", "#010203"], grid=False)
    (path,) = ElementTree.parse("a.svg").findall("{*}path[@fill='#010203']")
    polygons = polygons_of(path)
    pixels = [(x, y) for x in range(0, image.width, 2) for y in range(0, image.height, 2)]
    inside = [
        any(is_inside((x + 0.50001, y + 0.5000003), each) for each in polygons) for x, y in pixels
    ]
    assert any(inside) and inside == [image.getpixel(each) == (1, 2, 3) for each in pixels]


def test_a_large_svg_has_every_cell_in_paths_that_are_short_enough_for_any_viewer():
    world = World.random(160, seed=1)
    picture(world, "a.svg", cell_size=1, colours=["white", "#010203"])
    paths = ElementTree.parse("a.svg").findall("{*}path[@fill='#010203']")
    assert len(paths) > 1 and max(len(path.get("d")) for path in paths) < 2**16
    runs = [np.array(corners, int) for path in paths for corners in polygons_of(path)]
    assert {(x, y) for (left, y), (right, _), *_ in runs for x in range(left, right)} == live(world)


def test_an_svg_has_a_grid_line_between_each_two_cells():
    picture(World(size=(3, 2)), "a.svg", cell_size=10, colours={"grid": "#010203"})
    (path,) = ElementTree.parse("a.svg").findall("{*}path[@stroke='#010203']")
    boxes = {tuple(np.round([*first, *third])) for first, _, third, _ in polygons_of(path)}
    assert boxes == {(0, 0, 30, 10), (0, 10, 30, 20), *((x, 0, x + 10, 20) for x in (0, 10, 20))}


def test_an_svg_keeps_a_patterns_text_as_text():
    name, comment = "</title><b>&amp; \u00e9", "]]> <!-- 'a' \"b\""
    picture(loads(f"#N {name}\n#C {comment}\nx = 1, y = 1, rule = JvN29\nI!"), "a.svg")
    svg = ElementTree.parse("a.svg")
    assert (svg.findtext("{*}title"), svg.findtext("{*}desc")) == (name, comment)
    assert len(svg.findall("{*}use")) == 1


def test_saving_as_svg_says_how_to_draw_one(tmp_path):
    with pytest.raises(CustomLifeException, match="lifeloom render"):
        load("glider").save(tmp_path / "glider.svg")
    assert not (tmp_path / "glider.svg").exists()
