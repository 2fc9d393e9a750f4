"""Naming and choosing the unsaved designs that a tab keeps besides the one on show.

A design is the start of a run: the world as it was opened, or as it was last edited. The window
calls it a "version".
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from PySide6.QtWidgets import QListWidget, QWidget

from lifeloom.app.model.undo import KeptDesign
from lifeloom.app.model.wording import short_number
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views import editing
from lifeloom.app.views.dialogs import Form
from lifeloom.app.views.widgets import plain_label
from lifeloom.app.views.world_tab import WorldTab
from lifeloom.text import counted

_MAX_LISTED = 3
"""A message lists the generations of this many designs, and only counts the rest."""


@dataclass(frozen=True)
class DesignSummary:
    """The numbers that identify a design to the user. The cells stay on the player's thread."""

    revision: int
    generation: int
    population: int

    @classmethod
    def of(cls, design: KeptDesign) -> Self:
        """Return the summary of a design."""
        return cls(design.revision, design.pattern.generation, design.pattern.cells.population)


def other_unsaved_in(workspace: Workspace) -> list[DesignSummary]:
    """Return summaries of a workspace's unsaved designs but the current one, oldest first."""
    return [DesignSummary.of(design) for design in workspace.other_unsaved()]


def unsaved_sentence(designs: Sequence[DesignSummary]) -> str:
    """Return a sentence, without its full stop, that says which designs are not saved."""
    generations = [short_number(design.generation) for design in designs[:_MAX_LISTED]]
    if len(designs) == 1:
        return f"Your version at generation {generations[0]} is not saved"
    if len(designs) > _MAX_LISTED:
        generations.append(f"{len(designs) - _MAX_LISTED:,} more")
    listed = f"{', '.join(generations[:-1])} and {generations[-1]}"
    return f"Your versions at generations {listed} are not saved"


class DesignDialog(Form):
    """Asks which unsaved design to bring back."""

    def __init__(self, parent: QWidget, designs: Sequence[DesignSummary]) -> None:
        super().__init__(parent, "Unsaved versions")
        self.designs = QListWidget()
        self.designs.setAccessibleName("Unsaved versions")
        for design in designs:
            cells = counted(design.population, "live cell")
            self.designs.addItem(f"Generation {short_number(design.generation)}, with {cells}")
        self.designs.setCurrentRow(0)
        self.designs.itemDoubleClicked.connect(self.accept)
        text = "Choose a version of this world to bring back. The present version is kept too."
        self.rows.addRow(plain_label(text, wrapped=True))
        self.rows.addRow(self.designs)


def choose(tab: WorldTab) -> None:
    """List the tab's other unsaved designs, and bring back the one that the user chooses."""
    tab.client.do("Listing the unsaved versions", other_unsaved_in, partial(choose_among, tab))


def choose_among(tab: WorldTab, designs: Sequence[DesignSummary]) -> None:
    """Ask the user to choose one of `designs`, and make it the tab's current design."""
    if not designs:
        tab.banner.show_notice("This tab has no other unsaved version.", seconds=4)
        return
    dialog = DesignDialog(tab.window(), designs)
    if dialog.ask():
        editing.bring_back(tab, designs[dialog.designs.currentRow()].revision)
