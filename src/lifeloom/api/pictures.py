"""Pictures, animations and population plots of a world, a pattern or a grid."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any, Unpack

from PIL import Image

from lifeloom import limits
from lifeloom.api.grid import Grid, unwrap_grid
from lifeloom.api.pattern import Pattern
from lifeloom.api.queries import CellSource, as_pattern_data
from lifeloom.api.world import World
from lifeloom.checks import generation_count, whole_number
from lifeloom.engines import Progress
from lifeloom.errors import CustomLifeException
from lifeloom.render.animations import FASTEST_VIDEO, MOST_FRAMES, USUAL_FRAMES, Animation
from lifeloom.render.pictures import Look, Style, draw_picture
from lifeloom.render.plots import PopulationPlot, label_of
from lifeloom.render.stops import stops_of, visit
from lifeloom.render.trails import Colouring
from lifeloom.runtime.files import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def picture(world: CellSource, **style: Unpack[Style]) -> Image.Image:
    """Return the present generation as a Pillow image, which shows in a notebook and has `save`."""
    source = _world_or_pattern(world)
    return draw_picture(source if isinstance(source, World) else as_pattern_data(source), **style)


def animate(
    world: CellSource,
    generations: int,
    *,
    stride: int | None = None,
    fps: float = 20,
    colouring: str = "state",
    trails: bool = False,
    **style: Unpack[Style],
) -> Animation:
    """Return the next `generations` as an animation, with a frame every `stride`. The world is unchanged.

    `colouring` may be `"age"` or `"activity"`, and dead cells may leave `trails`. Neither changes the rule.
    """
    start = _as_world(world)
    generations = generation_count(generations, "the number of generations", 0, limits.GENERATION)
    stride = (
        max(-(-generations // USUAL_FRAMES), 1)
        if stride is None
        else whole_number(stride, "stride", 1)
    )
    limits.check(generations // stride, MOST_FRAMES, "frames", "use a longer stride")
    if not (isinstance(fps, Real) and 0.01 <= fps <= FASTEST_VIDEO):
        raise CustomLifeException(
            f"fps must be a number from 0.01 to {FASTEST_VIDEO}, not {fps!r:.60}"
        )
    if colouring not in list(Colouring):
        raise CustomLifeException(
            f"unknown colouring {colouring!r:.60}; use one of {', '.join(Colouring)}"
        )
    looks = Look.of(style), Colouring(colouring), bool(trails)
    return Animation(start.copy(), generations, stride, float(fps), *looks)


def plot(
    world: CellSource | Iterable[CellSource] | Mapping[str, CellSource],
    generations: int,
    path: PathLike | None = None,
    progress: Progress | None = None,
) -> "Figure":
    """Return a matplotlib figure of the population over the next `generations`, saved if given a path.

    `world` may be several: a list, or a dict by the label of each curve. This needs the `plot` extra.
    """
    labels, worlds = _labelled(world)
    generations = generation_count(generations, "the number of generations")
    populations = PopulationPlot(worlds, generations, path)
    done = 0

    def report(part: float) -> None:
        if progress:
            progress((done + part) / len(worlds))

    for label, each in zip(labels, worlds, strict=True):
        record, stops = populations.curve(label), stops_of(generations, populations.stride)
        for later in visit(each.copy(), stops, generations, report):
            record(later)
        done += 1
    return populations.finish()


def _labelled(given: Any) -> tuple[list[str], list[World]]:
    """Return the label and the world of each curve that `plot` is asked for."""
    if isinstance(given, Mapping):
        labels = [str(label) for label in given]
        worlds = [_as_world(each) for each in given.values()]
    else:
        if isinstance(given, str | Grid) or not isinstance(given, Iterable):
            given = [given]
        worlds = [_as_world(each) for each in given]
        labels = [label_of(each) for each in worlds]
        if len(set(labels)) < len(labels):
            labels = [f"{index}: {label}" for index, label in enumerate(labels)]
    if not worlds:
        raise CustomLifeException("there is no world to plot")
    return labels, worlds


def _world_or_pattern(given: object) -> World | Pattern:
    """Return a world or a pattern as it is, or a grid's world. Anything else is refused."""
    given = unwrap_grid(given)
    if not isinstance(given, World | Pattern):
        raise CustomLifeException(
            f"expected a World, a Pattern or a Grid (for an array, World.from_array), not {given!r:.60}"
        )
    return given


def _as_world(given: object) -> World:
    """Return a world as it is, a grid's world, or a new world that starts from a pattern."""
    source = _world_or_pattern(given)
    return source if isinstance(source, World) else World(source)
