"""`lifeloom render`: draw one generation as a picture, or a run as an animation."""

from dataclasses import dataclass

from lifeloom.api.pictures import required_loop
from lifeloom.api.world import World
from lifeloom.cli.feedback import progress_bar
from lifeloom.cli.outputs import check_output, rescuing
from lifeloom.cli.sources import WorldArguments, open_world
from lifeloom.engines import Progress
from lifeloom.errors import CustomLifeException
from lifeloom.model.setting import setting_of
from lifeloom.render.animations import Animation, Playback
from lifeloom.render.pictures import PictureOptions, PictureSpec
from lifeloom.render.pixels import paint_squares
from lifeloom.render.stepping import scaled_progress, step_through
from lifeloom.render.svg import is_svg, svg_viewport
from lifeloom.render.trails import MEMORY, Colouring, FrameHistory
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
    theme: str | None
    grid: bool | None
    cell_size: int | None
    colours: dict[int | str, str] | None
    colouring: str
    trails: bool
    icons: bool
    loop: bool
    follow: bool


def main(arguments: RenderArguments) -> None:
    """Save a PNG or an SVG of the last generation, or a GIF or MP4 of the whole run."""
    path = arguments.output
    extension = as_path(path).suffix.lower()
    if extension not in (".png", ".svg", ".gif", ".mp4"):
        raise CustomLifeException(
            f"cannot tell the picture's format from {path!r:.200}; use .png, .svg, .gif or .mp4"
        )
    is_still = extension in (".png", ".svg")
    if is_still and (arguments.loop or arguments.follow):
        arguments.usage_error("--loop and --follow are for animations; write a .gif or an .mp4")
    options = PictureOptions(
        size=arguments.pixels,
        cell_size=arguments.cell_size,
        region=arguments.region,
        theme=arguments.theme,
        colours=arguments.colours,
        icons=arguments.icons,
        grid=arguments.grid,
    )
    spec = PictureSpec.from_options(options)  # Bad options are refused before a long run.
    check_output(path)
    world = open_world(arguments, arguments.source)
    spec.check_suits(setting_of(world))
    with rescuing(world, lambda: path), progress_bar("Rendering") as progress:
        if is_still:
            spec.save(world, path, _run_for_picture(world, spec, arguments, progress))
        else:
            Animation(world, spec, _playback(world, arguments, progress)).save(path, progress)


def _playback(world: World, arguments: RenderArguments, progress: Progress | None) -> Playback:
    loop, generations = None, arguments.generations
    if arguments.loop:
        loop = required_loop(world.outcome(progress=scaled_progress(progress, 0, 0)))
    if generations is None:
        generations = 0 if loop else DEFAULT_ANIMATION_GENERATIONS
    return Playback.checked(
        generations,
        arguments.stride,
        arguments.fps,
        arguments.colouring,
        arguments.trails,
        arguments.follow,
        loop,
    )


def _run_for_picture(
    world: World, spec: PictureSpec, arguments: RenderArguments, progress: Progress | None
) -> FrameHistory | None:
    """Step a world to the generation that is drawn, and return its ages and trails if they are wanted."""
    generations = 1 if arguments.generations is None else arguments.generations
    colouring = Colouring(arguments.colouring)
    if colouring == Colouring.STATE and not arguments.trails:
        world.step(generations, progress)
        return None
    history = FrameHistory(colouring, arguments.trails, world.generation)
    watched = min(generations, MEMORY)
    world.step(generations - watched, progress)
    earlier = world.copy()
    world.step(watched)
    # The last generations are run again, now that it is known which cells the picture shows.
    camera = spec.camera_on(world)
    viewport = svg_viewport(camera) if is_svg(arguments.output) else camera.viewport
    for each in step_through(earlier, range(watched + 1), watched, None):
        history.apply(paint_squares(each, viewport), viewport, each)
    return history
