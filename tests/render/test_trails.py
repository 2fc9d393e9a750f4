"""Ages, activity and trails, which pictures work out without the rule."""

import numpy as np
import pytest
from oracle import Oracle, drawn, live

from lifeloom import CustomLifeException, World, animate, load
from lifeloom.cells import Viewport
from lifeloom.cli.arguments.render import THEME_NAMES
from lifeloom.render.palette import BACKGROUND, THEMES
from lifeloom.render.pixels import paint_squares
from lifeloom.render.trails import Colouring, FrameHistory

DARK = THEMES["dark"]


def frames(world, generations, **options):
    """Return the frames of an animation at one pixel per cell."""
    film = animate(world, generations, size=world.size, region=(0, 0, *world.size), **options)
    return [frame.convert("RGB") for frame in film.frames()]


def test_cells_have_the_colours_of_their_true_ages():
    world = World.random(20, seed=1)
    oracle = Oracle.of(live(world), size=(20, 20), max_age=999)
    for frame in frames(world, 40, colouring="age", trails=True):
        assert oracle.ages and all(
            frame.getpixel(cell) == DARK.age_colour(age, 100) for cell, age in oracle.ages.items()
        )
        oracle.step()


def test_what_keeps_changing_is_lit_and_what_rests_is_dark():
    world = World.from_cells(drawn("***...**/......**", 1, 2), size=(10, 5))
    last = frames(world, 30, colouring="activity")[-1]
    assert [last.getpixel((x, 2)) for x in (1, 2, 7)] == [DARK.ages[0], *[DARK.ages[-1]] * 2]


def test_a_trail_fades_to_nothing_and_is_dimmer_than_any_cell():
    film = frames(World.from_cells([(1, 1)], size=3), 22, trails=True)
    lights = [sum(frame.getpixel((1, 1))) for frame in film]
    assert lights == sorted(lights, reverse=True) and len(set(lights)) > 8
    assert sum(DARK.ages[-1]) > lights[1] > lights[-1] == sum(DARK.interface[BACKGROUND])


def test_a_moving_view_remembers_what_it_has_seen():
    world = load("r-pentomino")
    fixed, moving = (FrameHistory(Colouring.AGE, True, 0) for _ in range(2))
    for step in range(12):
        views = Viewport(-20, -20, 40, 40), Viewport(-20 - step, -20 + step % 3, 60, 50)
        still, moved = (paint_squares(world, view) for view in views)
        fixed.apply(still, views[0], world)
        moving.apply(moved, views[1], world)
        assert np.array_equal(still[step % 3 :], moved[: 40 - step % 3, step : step + 40])
        world.step()


def test_a_smaller_view_that_is_zoomed_out_has_no_trails_from_outside_it():
    world, history = World.from_cells([(1, 1), (14, 14)]), FrameHistory(Colouring.STATE, True, 0)
    whole, corner = Viewport(0, 0, 16, 16), Viewport(0, 0, 3, 3, 1)
    for _ in range(2):
        history.apply(paint_squares(world, whole), whole, world)
        world.step()
    squares = paint_squares(world, corner)
    history.copy_for(corner).apply(squares, corner, world)
    assert np.argwhere(squares != BACKGROUND).tolist() == [[0, 0]]


def test_names():
    assert tuple(THEMES) == THEME_NAMES
    with pytest.raises(CustomLifeException, match="age, activity"):
        animate(World(), 1, colouring="height")
