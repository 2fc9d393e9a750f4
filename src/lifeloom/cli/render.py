"""`lifeloom render`: draw one generation as a picture, or a run as an animation."""

from dataclasses import dataclass

from lifeloom.api.pictures import animate
from lifeloom.cli.feedback import progress_bar
from lifeloom.cli.outputs import check_output, rescuing
from lifeloom.cli.sources import WorldArguments, open_world
from lifeloom.errors import CustomLifeException
from lifeloom.render.pictures import Look, Style, save_picture
from lifeloom.runtime.files import as_path

DEFAULT_ANIMATION_GENERATIONS = 100


@dataclass(frozen=True)
class RenderArguments(WorldArguments):
    """The arguments of `lifeloom render`: what to draw, the file to write, and how the picture looks."""

    source: str | None
    generations: int | None
    output: str
    stride: int | None
    fps: float
    pixels: tuple[int, int] | None
    region: tuple[int, int, int, int] | None
    theme: str
    grid: bool | None


def main(arguments: RenderArguments) -> None:
    """Save a PNG of the last generation, or a GIF or MP4 of the whole run."""
    path, generations = arguments.output, arguments.generations
    extension = as_path(path).suffix.lower()
    if extension not in (".png", ".gif", ".mp4"):
        raise CustomLifeException(
            f"cannot tell the picture's format from {path!r:.200}; use .png, .gif or .mp4"
        )
    options = Style(
        size=arguments.pixels, region=arguments.region, theme=arguments.theme, grid=arguments.grid
    )
    Look.of(options)  # This refuses bad options before a long run.
    check_output(path)
    world = open_world(arguments, arguments.source)
    with rescuing(world, lambda: path), progress_bar("Rendering") as progress:
        if extension == ".png":
            world.step(1 if generations is None else generations, progress)
            save_picture(world, path, **options)
        else:
            generations = DEFAULT_ANIMATION_GENERATIONS if generations is None else generations
            animation = animate(
                world, generations, stride=arguments.stride, fps=arguments.fps, **options
            )
            animation.save(path, progress)
