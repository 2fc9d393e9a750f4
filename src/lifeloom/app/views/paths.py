"""Asking for a file to write, and remembering the files that were used."""

import os
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox

from lifeloom.app.views.dialogs import Button, message
from lifeloom.app.views.document import Document
from lifeloom.app.views.preferences import remember_paths, remembered_paths
from lifeloom.formats.registry import Format, format_of
from lifeloom.text import printable

RECENT_FILES = 10


def recent() -> list[Path]:
    """The files last opened or saved, latest first."""
    return remembered_paths("recent")[:RECENT_FILES]


def remember(path: Path | None) -> None:
    """Put a file first among the recent ones."""
    if path:
        remember_paths("recent", [path, *recent()])


def last_folder() -> Path:
    """That of the latest file. A zip's member may lie in folders that are not on disk."""
    folders = (folder for path in recent() for folder in path.parents)
    return next(filter(os.path.isdir, folders), Path.cwd())


def filter_of(title: str, extensions: tuple[str, ...]) -> str:
    """A kind of file, as a file dialog takes it."""
    return f"{title} ({' '.join('*' + extension for extension in extensions)})"


def ask_format(document: Document, title: str, choices: list[Format]) -> tuple[Path, Format] | None:
    """A pattern file to write, and its format."""
    path = ask_path(document, title, {each.title: each.extensions for each in choices})
    return (path, format_of(path)) if path else None


def ask_path(document: Document, title: str, kinds: Mapping[str, tuple[str, ...]]) -> Path | None:
    """A file to write. A name without one of the extensions gets that of the chosen kind."""
    filters, scene = {filter_of(*kind): kind[1] for kind in kinds.items()}, document.scene
    stem = scene.path.name.partition(".")[0] if scene and scene.path else "pattern"
    name, chosen = QFileDialog.getSaveFileName(
        document.window(), title, str(last_folder() / stem), ";;".join(filters)
    )
    if not name:
        return None
    if name.lower().removesuffix(".gz").endswith(sum(kinds.values(), ())):
        return Path(name)
    path = Path(name + filters.get(chosen, next(iter(kinds.values())))[0])
    if not path.exists():
        return path
    # The dialog has checked another name than this.
    question = f"{printable(path.name)} already exists. Replace it?"
    answer = message(document.window(), question, QMessageBox.Icon.Question, Button.Yes | Button.No)
    return path if answer == Button.Yes else None
