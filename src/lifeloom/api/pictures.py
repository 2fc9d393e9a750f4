"""Pictures, animations and population plots of a world, a pattern or a grid."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Unpack

from PIL import Image

from lifeloom.analysis.outcome.result import Outcome
from lifeloom.api.grid import Grid, unwrap_grid
from lifeloom.api.pattern import Pattern
from lifeloom.api.queries import CellSource, as_pattern_data
from lifeloom.api.world import World
from lifeloom.checks import generation_count
from lifeloom.engines import Progress
from lifeloom.errors import CustomLifeException
from lifeloom.model.setting import setting_of
from lifeloom.render.animations import Animation, Playback
from lifeloom.render.loops import Loop
from lifeloom.render.pictures import PictureOptions, PictureSpec
from lifeloom.render.plots import PopulationPlot, default_label
from lifeloom.render.stepping import sample_offsets, step_through
from lifeloom.runtime.files import PathLike, as_path

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def picture(
    world: CellSource, path: PathLike | None = None, **style: Unpack[PictureOptions]
) -> Image.Image:
    """Return the present generation as a Pillow image, which shows in a notebook and has `save`.

    With a `path`, it is also saved there: as a `.png`, or as an `.svg` drawing.
    """
    given = _world_or_pattern(world)
    source = given if isinstance(given, World) else as_pattern_data(given)
    spec = PictureSpec.from_options(style)
    if path is not None:
        if as_path(path).suffix.lower() not in (".png", ".svg"):
            raise CustomLifeException(
                f"a picture is saved as .png or .svg, not as {str(path)!r:.200}"
            )
        spec.save(source, path)
    return spec.still(source)


def animate(
    world: CellSource,
    generations: int | None = None,
    *,
    loop: bool = False,
    follow: bool = False,
    stride: int | None = None,
    fps: float = 20,
    colouring: str = "state",
    trails: bool = False,
    **style: Unpack[PictureOptions],
) -> Animation:
    """Return the next `generations` as an animation, with a frame every `stride`. The world is unchanged.

    With `loop`, it is exactly one period, with no seam, and any `generations` are run first. With
    `follow`, the camera moves with the live cells. `colouring` may be `"age"` or `"activity"`, and dead
    cells may leave `trails`. Neither changes the rule.
    """
    start, spec = _as_world(world).copy(), PictureSpec.from_options(style)
    spec.check_suits(setting_of(start))
    if generations is None and not loop:
        raise CustomLifeException("give the number of generations to animate, or loop=True")
    repeating = required_loop(start.outcome()) if loop else None
    length = 0 if generations is None else generations
    playback = Playback.checked(length, stride, fps, colouring, trails, follow, repeating)
    return Animation(start, spec, playback)


def loop_of(outcome: Outcome) -> Loop | None:
    """Return what repeats under an outcome, or None if no one camera can show it as a loop."""
    grows = outcome.mechanism in ("gun", "puffer", "rake")
    if not (grows or outcome.kind in ("stable", "oscillator", "spaceship")):
        return None
    return Loop(outcome.period or 1, outcome.displacement, outcome.settled_at or 0, grows)


def required_loop(outcome: Outcome) -> Loop:
    """Return what repeats under an outcome, or raise an error that says what the pattern does instead."""
    if loop := loop_of(outcome):
        return loop
    raise CustomLifeException(
        "a loop needs a still life, oscillator, spaceship, gun, puffer or rake, "
        f"but this pattern's outcome is: {outcome!s:.300}"
    )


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

    def report(fraction: float) -> None:
        if progress:
            progress((done + fraction) / len(worlds))

    for label, each in zip(labels, worlds, strict=True):
        record = populations.add_curve(label)
        stops = sample_offsets(generations, populations.stride)
        for later in step_through(each.copy(), stops, generations, report):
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
        labels = [default_label(each) for each in worlds]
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
