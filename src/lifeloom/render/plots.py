"""Population against generation, drawn by matplotlib."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from lifeloom.checks import whole_number
from lifeloom.errors import CustomLifeException
from lifeloom.model.setting import setting_of
from lifeloom.render.subject import Subject
from lifeloom.runtime.extras import import_extra
from lifeloom.runtime.files import PathLike, as_path, check_writable, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_POINTS = 10_000
LAST_GENERATION = 2**490
"""Up to here, any population is a float."""
_MOST_NAMED = 20  # curves; a longer legend would cover them
_COLOURS = 10  # after which matplotlib repeats its own
_KINDS = (".png", ".svg", ".pdf")


class PopulationPlot:
    """The populations of some worlds' runs, noted as they go. Making one checks that it can be drawn."""

    def __init__(
        self, worlds: Sequence[Subject], generations: int, path: PathLike | None = None
    ) -> None:
        import_extra("matplotlib", "plot")
        if path is not None and as_path(path).suffix.lower() not in _KINDS:
            raise CustomLifeException(
                f"a plot is saved as {', '.join(_KINDS)}, not as {str(path)!r:.200}"
            )
        if path is not None:
            check_writable(path)
        last = max(world.generation for world in worlds) + generations
        whole_number(last, "the last generation of a plot", most=LAST_GENERATION)
        self.stride, self._path = max(-(-generations // MOST_POINTS), 1), path
        self._curves: list[tuple[str, list[tuple[float, float]]]] = []

    def curve(self, label: str) -> Callable[[Subject], None]:
        """Start a curve. The function given adds a world's present generation to it."""
        points: list[tuple[float, float]] = []
        self._curves.append((label[:100], points))

        def note(world: Subject) -> None:
            count = whole_number(world.population, "a population to plot", most=LAST_GENERATION**2)
            points.append((float(world.generation), float(count)))

        return note

    def finish(self) -> "Figure":
        """The figure, which is also saved if there is a path."""
        from matplotlib.figure import Figure

        figure = Figure(figsize=(8, 4.5), dpi=120, layout="constrained")
        axes = figure.add_subplot(xlabel="Generation", ylabel="Population")
        for index, (_, points) in enumerate(self._curves):
            axes.plot(
                *zip(*points, strict=True),
                linestyle="--" if index // _COLOURS % 2 else "-",
                linewidth=1.2,
                marker="." if len(points) < 50 else "",
            )
        labels = [label for label, _ in self._curves]
        if len(labels) == 1:
            axes.set_title(labels[0], parse_math=False)
        elif len(labels) <= _MOST_NAMED:
            # Labels are set afterwards, or matplotlib would read $ and a leading _ as its own.
            legend = figure.legend(axes.lines, [""] * len(labels), loc="outside right upper")
            for text, label in zip(legend.get_texts(), labels, strict=True):
                text.set(text=label[:40], parse_math=False)
        axes.set_ylim(bottom=0)
        axes.margins(x=0)
        axes.locator_params(integer=True)
        axes.grid(alpha=0.3)
        if self._path is not None:
            with replacing(self._path) as file:
                figure.savefig(file, format=as_path(self._path).suffix[1:].lower())
        return figure


def label_of(world: Subject) -> str:
    """What a world's curve is called, unless it is told."""
    return world.about.name or str(setting_of(world).rule)
