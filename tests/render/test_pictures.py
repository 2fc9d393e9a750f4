import base64
import io
import sys
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import Oracle, live
from PIL import Image, ImageSequence

from lifeloom import Box, CustomLifeException, Grid, World, animate, load, loads, picture, plot
from lifeloom.render.camera import Camera
from lifeloom.render.palette import THEMES


def bright(image, scale):
    """Return the cells of a picture whose middle pixels are light."""
    middles = np.asarray(image.convert("L"))[scale // 2 :: scale, scale // 2 :: scale]
    return {(x, y) for y, x in np.argwhere(middles > 128).tolist()}


@pytest.mark.parametrize("scale", [1, 2, 5, 9])
@pytest.mark.parametrize("options", [{}, {"size": None, "engine": "hashlife"}])
def test_pixels_are_cells(scale, options):
    world = World.random((47, 33), seed=scale, **options)
    assert bright(
        picture(world, size=(47 * scale, 33 * scale), region=(0, 0, 47, 33)), scale
    ) == live(world)


def test_grid_lines_theme_and_edge():
    def colours(**style):
        return {colour for _, colour in picture(World(size=4), **style).getcolors()}

    background, outside, grid, edge, _ = THEMES["light"].furniture
    assert colours(size=40, theme="light") == {background, grid}
    assert colours(size=(60, 40), theme="light", grid=False) == {background, outside, edge}


@pytest.mark.parametrize("theme", THEMES)
def test_older_cells_are_darker(theme):
    world, greys = load("block", max_age=100), []
    for generations in (0, 1, 3, 10, 30, 55):
        world.step(generations)
        greys.append(
            picture(world, size=2, region=(0, 0, 2, 2), theme=theme).convert("L").getpixel((0, 0))
        )
    assert greys == sorted(set(greys), reverse=True)


@pytest.mark.parametrize("side", [1000, 2**60, 2**200])
def test_a_lone_glider_shows_from_far_away(side):
    image = picture(load("glider"), size=100, region=(-side // 3, -side // 3, side, side))
    (x, y), *others = np.argwhere(np.asarray(image.convert("L")) > 70).tolist()
    assert abs(x - 33) <= 4 >= abs(y - 33)
    assert len(others) < 16


def test_a_stream_of_gliders_is_a_diagonal():
    world = load("gosper-glider-gun")
    world.step(2**60)
    lit = np.argwhere(np.asarray(picture(world, size=200).convert("L")) > 70)
    assert np.abs(lit[:, 0] - lit[:, 1]).max() <= 8
    assert len(set(lit[:, 0])) > 170


@given(
    st.integers(-(10**30), 10**30), st.floats(0.01, 50), st.integers(0, 799), st.integers(0, 599)
)
def test_zooming_keeps_the_point_under_the_pointer(far, factor, across, down):
    camera = Camera(800, 600).fitted(Box(far, -far, abs(far) // 7 + 1, 90))
    zoomed = camera.zoomed(factor, (across, down))
    x, y = zoomed.pixel_of(*camera.point_at(across, down))
    assert max(abs(x - across), abs(y - down)) < Fraction(1, 100)


def test_a_gif_holds_the_run_with_one_camera():
    world = load("glider")
    animate(world, 22, stride=4, fps=25).save("run.gif")
    with Image.open("run.gif") as gif:
        frames = [
            (bright(frame, 24), frame.info["duration"]) for frame in ImageSequence.Iterator(gif)
        ]
    expected = [
        Oracle.of(live(world)).step(generations).cells for generations in (0, 4, 8, 12, 16, 20, 22)
    ]
    assert frames == [({(x + 1, y + 1) for x, y in cells}, 40) for cells in expected]
    assert world.generation == 0


def test_every_frame_of_a_gif_and_a_video_is_its_generation():
    world = World.random((21, 15), seed=1, wrap=True)
    oracle = Oracle.of(live(world), size=(21, 15), wrap=True)
    expected = [oracle.cells, *(oracle.step().cells for _ in range(9))]
    animation = animate(world, 9, size=(21 * 7, 15 * 7))
    animation.save("run.gif")
    animation.save("run.mp4")
    with Image.open("run.gif") as gif, av.open("run.mp4") as video:
        assert [bright(frame, 7) for frame in ImageSequence.Iterator(gif)] == expected
        assert [bright(frame.to_image(), 7) for frame in video.decode(video=0)] == expected


def test_a_plot_has_every_population():
    figure = plot(load("diehard"), 140, "plot.png")
    oracle = Oracle.of(live(load("diehard")))
    assert list(figure.axes[0].lines[0].get_ydata()) == [
        7,
        *(len(oracle.step().ages) for _ in range(140)),
    ]
    assert Image.open("plot.png").format == "PNG"


def test_a_grid_is_pictured_but_an_array_is_not():
    grid = Grid(3, seed=1)
    assert picture(grid) == picture(grid.world)
    assert len(list(animate(grid, 2.0).frames())) == 3
    with pytest.raises(CustomLifeException, match="from_array"):
        picture(np.eye(3))


def test_notebooks_get_pictures():
    grid = Grid(10, seed=1)
    assert bright(Image.open(io.BytesIO(grid._repr_png_())), 24) == live(grid.world)
    data = animate(load("blinker"), 3)._repr_html_().split("base64,")[1].split('"')[0]
    assert Image.open(io.BytesIO(base64.b64decode(data))).n_frames == 4


@pytest.mark.parametrize(
    ("module", "extra"), [("av", "video"), ("matplotlib", "plot"), ("distributed", "cluster")]
)
def test_a_missing_extra_names_its_install_command(monkeypatch, cli, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    command = {
        "av": "render glider -o a.mp4",
        "matplotlib": "run glider --plot a.png",
        "distributed": "census --soups 1 --scheduler x",
    }
    status, _, error = cli(*command[module].split())
    assert (status, f'pip install ".[{extra}]"' in error) == (1, True)


@pytest.mark.parametrize(
    "style",
    [
        {"size": 0},
        {"size": 10**5},
        {"region": (0, 0, 0, 1)},
        {"theme": "pink"},
        {"zoom": 2},
        {"fps": 0},
        {"stride": 0},
    ],
)
def test_bad_styles_are_refused(style):
    with pytest.raises(CustomLifeException):
        animate(load("glider"), 5, **style)


def test_states_have_their_usual_colours():
    def colours(text, **style):
        world = loads(text)
        image = picture(world, size=(world.extent.width, 1), region=world.extent, **style)
        return [image.getpixel((x, 0)) for x in range(image.width)]

    assert colours("x = 0, y = 0, rule = /2/4\nABC!") == [(255, 0, 0), (255, 128, 0), (255, 255, 0)]
    history = "x = 0, y = 0, rule = LifeHistory\nB.ADF!"
    dark = THEMES["dark"].furniture[0]
    assert colours(history) == [(0, 0, 128), dark, (0, 255, 0), (255, 0, 0), (96, 96, 96)]
    assert len(set(colours(history, theme="light"))) == 5
    assert colours("x = 0, y = 0, rule = /2/256\nAyO!") == [(255, 0, 0), (255, 255, 0)]


def test_a_tube_has_edges_on_its_bounded_sides_only():
    _, outside, _, _, _ = THEMES["dark"].furniture
    image = picture(World(surface="T0,10"), size=40, region=(-15, -15, 40, 40))
    assert [
        image.getpixel(place) == outside for place in [(20, 2), (20, 37), (0, 20), (39, 20)]
    ] == [True, True, False, False]


def test_a_plot_of_several_worlds_has_a_named_curve_for_each():
    blinker, told = Grid(3, [(0, 1), (1, 1), (2, 1)]), []
    worlds = {"_$x^$": load("beacon"), "grid": blinker}
    figure = plot(worlds, 2, "both.png", told.append)
    assert [sorted(line.get_ydata())[::2] for line in figure.axes[0].lines] == [[6, 8], [3, 3]]
    assert [text.get_text() for text in figure.legends[0].get_texts()] == list(worlds)
    assert (told == sorted(told), told[-1]) == (True, 1)
    twins = plot([blinker, blinker], 1).legends[0].get_texts()
    assert [text.get_text() for text in twins] == ["0: B3/S23", "1: B3/S23"]
