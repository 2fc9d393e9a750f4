"""Asking for a file to write, and remembering the files that were used."""

import os
import sys
from collections.abc import Mapping
from itertools import chain
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from lifeloom.app.model.saving import proposed_path
from lifeloom.app.views.dialogs import ask_question
from lifeloom.app.views.preferences import remember_paths, remembered_paths
from lifeloom.app.views.world_tab import WorldTab
from lifeloom.formats.registry import WRITABLE, Format, output_format
from lifeloom.text import printable

MAX_RECENT_FILES = 10
_ANOTHER_NAME = "&Choose another name\u2026"
_DIALOG_ALWAYS_ASKS = sys.platform == "darwin"


def recent() -> list[Path]:
    """Return the files that were last opened or saved, latest first."""
    return remembered_paths("recent")[:MAX_RECENT_FILES]


def remember(path: Path | None) -> None:
    """Put a file at the top of the recent files. None is ignored."""
    if path:
        remember_paths("recent", [path, *recent()])


def last_folder() -> Path:
    """Return the folder of the most recent file, or else the working directory.

    Folders that are not on disk, such as those inside a zip, are skipped.
    """
    folders = (folder for path in recent() for folder in path.parents)
    return next(filter(os.path.isdir, folders), Path.cwd())


def filter_of(title: str, extensions: tuple[str, ...]) -> str:
    """Return a file dialog's filter for one type of file, such as `Rules (*.rule *.table)`."""
    return f"{title} ({' '.join('*' + extension for extension in extensions)})"


def ask_format(tab: WorldTab, title: str, choices: list[Format]) -> tuple[Path, Format] | None:
    """Ask for a pattern file to write, and return its path and format, or None if cancelled."""
    # A name that is typed for a format that is not offered is taken at its word, and then refused.
    others = tuple(extension for each in WRITABLE for extension in each.extensions)
    path = ask_path(tab, title, {each.title: each.extensions for each in choices}, others)
    return (path, output_format(path)) if path else None


def ask_path(
    tab: WorldTab,
    title: str,
    file_types: Mapping[str, tuple[str, ...]],
    other_extensions: tuple[str, ...] = (),
) -> Path | None:
    """Ask for a file to write, and return its path, or None if the user cancels.

    `file_types` maps the title of each type to its extensions. The first type is proposed. A name
    with none of these or the `other_extensions` gets that of the type chosen in the dialog.
    """
    filters = {filter_of(*file_type): file_type[1] for file_type in file_types.items()}
    first_type = next(iter(file_types.values()))
    source, about = (tab.scene.path, tab.scene.about.name) if tab.scene else (None, "")
    path = proposed_path(source, about, first_type[0], recent())
    known = tuple(chain(*file_types.values(), other_extensions))
    while True:
        # Some systems' dialogs would replace a file on Enter, so the question is asked here.
        options = QFileDialog.Option.DontConfirmOverwrite
        name, chosen = QFileDialog.getSaveFileName(
            tab.window(), title, str(path), ";;".join(filters), "", options
        )
        if not name:
            return None
        has_extension = name.lower().removesuffix(".gz").endswith(known)
        path = Path(name if has_extension else name + filters.get(chosen, first_type)[0])
        # The dialog of macOS asks regardless, but only about the name as it was typed.
        if not os.path.lexists(path) or (has_extension and _DIALOG_ALWAYS_ASKS):
            return path
        question = f"{printable(path.name)} already exists. Replace it?"
        answer = ask_question(
            tab.window(), question, "&Yes", _ANOTHER_NAME, escape="&No", escape_by_default=True
        )
        if answer != _ANOTHER_NAME:
            return path if answer else None
