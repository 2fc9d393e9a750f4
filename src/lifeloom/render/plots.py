"""Plots of population against generation, drawn by matplotlib."""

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

MAX_POINTS = 10_000
"""A run of more generations than this is plotted at evenly spaced generations."""
LAST_GENERATION = 2**490
"""The last generation that can be plotted. Up to here, any population fits in a float."""
_MAX_LEGEND_ENTRIES = 20  # More curves get no legend, because it would cover them.
_COLOURS = 10  # Matplotlib repeats its colours after this many curves, so the next ones are dashed.
_EXTENSIONS = (".png", ".svg", ".pdf")


class PopulationPlot:
    """A plot that records the populations of worlds as they run.

    The constructor raises an error if the plot could not be drawn or saved.
    """

    def __init__(
        self, worlds: Sequence[Subject], generations: int, path: PathLike | None = None
    ) -> None:
        import_extra("matplotlib", "plot")
        if path is not None and as_path(path).suffix.lower() not in _EXTENSIONS:
            raise CustomLifeException(
                f"a plot is saved as {', '.join(_EXTENSIONS)}, not as {str(path)!r:.200}"
            )
        if path is not None:
            check_writable(path)
        last = max(world.generation for world in worlds) + generations
        whole_number(last, "the last generation of a plot", most=LAST_GENERATION)
        self.stride = max(-(-generations // MAX_POINTS), 1)
        self._path = path
        self._curves: list[tuple[str, list[tuple[float, float]]]] = []

    def curve(self, label: str) -> Callable[[Subject], None]:
        """Start a curve, and return a function that adds a world's present population to it."""
        points: list[tuple[float, float]] = []
        self._curves.append((label[:100], points))

        def add_point(world: Subject) -> None:
            count = whole_number(world.population, "a population to plot", most=LAST_GENERATION**2)
            points.append((float(world.generation), float(count)))

        return add_point

    def finish(self) -> "Figure":
        """Return the matplotlib figure, after saving it if the plot has a path."""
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
        elif len(labels) <= _MAX_LEGEND_ENTRIES:
            # Labels are set afterwards, or matplotlib would treat $ and a leading _ as markup.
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
    """Return the default label of a world's curve: the world's name, or else its rule."""
    return world.about.name or str(setting_of(world).rule)
