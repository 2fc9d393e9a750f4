"""The unsaved designs that a tab keeps besides the one that it shows: naming and choosing them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from PySide6.QtWidgets import QListWidget, QWidget

from lifeloom.app.model.undo import KeptDesign
from lifeloom.app.model.wording import counted, short
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views import editing
from lifeloom.app.views.dialogs import Form
from lifeloom.app.views.document import Document
from lifeloom.app.views.widgets import plain_label

_MOST_NAMED = 3


@dataclass(frozen=True)
class Summary:
    """The figures of a design. Its cells stay on the player's thread."""

    revision: int
    generation: int
    population: int

    @classmethod
    def of(cls, design: KeptDesign) -> Self:
        """Return the figures of a design."""
        return cls(design.revision, design.pattern.generation, design.pattern.content.population)


def others_in(workspace: Workspace) -> list[Summary]:
    """Return the figures of a workspace's other unsaved designs, oldest first."""
    return [Summary.of(design) for design in workspace.other_unsaved()]


def not_saved(designs: Sequence[Summary]) -> str:
    """Return a sentence, without its full stop, that says which designs are not saved."""
    generations = [short(design.generation) for design in designs[:_MOST_NAMED]]
    if len(designs) == 1:
        return f"Your design at generation {generations[0]} is not saved"
    if len(designs) > _MOST_NAMED:
        generations.append(f"{len(designs) - _MOST_NAMED:,} more")
    listed = f"{', '.join(generations[:-1])} and {generations[-1]}"
    return f"Your designs at generations {listed} are not saved"


class DesignDialog(Form):
    """Asks which unsaved design to bring back."""

    def __init__(self, parent: QWidget, designs: Sequence[Summary]) -> None:
        super().__init__(parent, "Unsaved designs")
        self.designs = QListWidget()
        self.designs.setAccessibleName("Unsaved designs")
        for design in designs:
            cells = counted(design.population, "live cell")
            self.designs.addItem(f"Generation {short(design.generation)}, with {cells}")
        self.designs.setCurrentRow(0)
        self.designs.itemDoubleClicked.connect(self.accept)
        text = "Choose a design to bring back. The one that you have now is kept too."
        self.rows.addRow(plain_label(text, wrapped=True))
        self.rows.addRow(self.designs)


def choose(document: Document) -> None:
    """List the tab's other unsaved designs, and bring back the one that the user chooses."""
    document.remote.do("Listing", others_in, partial(choose_among, document))


def choose_among(document: Document, designs: Sequence[Summary]) -> None:
    """Ask which of some designs to bring back, and bring it back."""
    if not designs:
        document.banner.tell("This tab has no other unsaved design.", seconds=4)
        return
    dialog = DesignDialog(document.window(), designs)
    if dialog.ask():
        editing.bring_back(document, designs[dialog.designs.currentRow()].revision)
