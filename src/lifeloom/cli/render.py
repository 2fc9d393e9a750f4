"""`lifeloom render`: draw one generation, or a run."""

from dataclasses import dataclass

from lifeloom.api.pictures import animate
from lifeloom.cli.feedback import progress_bar
from lifeloom.cli.outputs import check_output, rescuing
from lifeloom.cli.sources import WorldArguments, open_world
from lifeloom.errors import CustomLifeException
from lifeloom.render.pictures import Look, Style, save_picture
from lifeloom.runtime.files import as_path

ANIMATED_GENERATIONS = 100


@dataclass(frozen=True)
class Arguments(WorldArguments):
    """What to draw, and how."""

    source: str | None
    generations: int | None
    output: str
    stride: int | None
    fps: float
    pixels: tuple[int, int] | None
    region: tuple[int, int, int, int] | None
    theme: str
    grid: bool | None


def main(arguments: Arguments) -> None:
    """Render."""
    path, generations = arguments.output, arguments.generations
    kind = as_path(path).suffix.lower()
    if kind not in (".png", ".gif", ".mp4"):
        raise CustomLifeException(
            f"cannot tell a kind of picture from {path!r:.200}; use .png, .gif or .mp4"
        )
    style = Style(
        size=arguments.pixels, region=arguments.region, theme=arguments.theme, grid=arguments.grid
    )
    Look.of(style)  # refuse a bad one before a long run
    check_output(path)
    world = open_world(arguments, arguments.source)
    with rescuing(world, lambda: path), progress_bar("Rendering") as progress:
        if kind == ".png":
            world.step(1 if generations is None else generations, progress)
            save_picture(world, path, **style)
        else:
            generations = ANIMATED_GENERATIONS if generations is None else generations
            animation = animate(
                world, generations, stride=arguments.stride, fps=arguments.fps, **style
            )
            animation.save(path, progress)
