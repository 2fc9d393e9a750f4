"""The folders in which rule files are kept, and reading a rule file from them.

A rule's name is only compared with the names that a directory lists, so it cannot lead outside it.
"""

import json
import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import platformdirs

from lifeloom import limits
from lifeloom.errors import CustomLifeException
from lifeloom.runtime.lazy import lazy
from lifeloom.text import printable

EXTENSION = ".rule"
_BARE_SECTIONS = {".table": "@TABLE", ".tree": "@TREE"}
"""The heading for each of Golly's older kinds of file, which hold the body of one section."""
EXTENSIONS = (EXTENSION, *_BARE_SECTIONS)
"""The extensions of rule files. If a rule has two files, the earlier extension wins."""
_HAS_A_NAME = re.compile(r"(?im)^ *+@rule[ \t]")
_OWN_HEADING = re.compile(r"(?im)^ *+@(?:table|tree)[ \t]*(?=\r?$)")


class RuleText(NamedTuple):
    """The content of a rule file, with the location and first line number that messages give for it."""

    text: str
    where: str
    first_line: int = 1

    @classmethod
    def of(cls, data: bytes, file: str, where: str) -> "RuleText":
        """Return the rule file in the bytes of a named file. A bare table or tree gets its headings."""
        text, path = data.decode(json.detect_encoding(data), errors="replace"), PurePosixPath(file)
        heading = _BARE_SECTIONS.get(path.suffix.lower())
        if not heading or _HAS_A_NAME.search(text):
            return cls(text, where)
        added = [f"@RULE {'-'.join(path.stem.split())}"]
        if not _OWN_HEADING.search(text):
            added.append(heading)
        return cls("\n".join([*added, text]), where, 1 - len(added))


class RuleDirectory(ABC):
    """A collection of rule files, such as a folder or a zip archive.

    Messages call it by its `title`.
    """

    title: str

    @property
    @abstractmethod
    def files(self) -> list[str]:
        """The names of all the files, rules or not. If a rule has two files, the first wins."""

    @abstractmethod
    def rule_text(self, file: str) -> RuleText:
        """Return the content of one of the `files`."""

    @lazy
    def rules(self) -> dict[str, str]:
        """The name of each rule's file, by the name of the rule."""
        files = self.files
        return {
            file.rpartition("/")[2][: -len(extension)]: file
            for extension in reversed(EXTENSIONS)
            for file in reversed(files)
            if file.lower().endswith(extension)
        }

    def appearance_for(self, name: str) -> str | None:
        """Return the content of a file with the colours and state names that a rule's own may lack.

        For `Foo` and `Foo-1`, that file is `Foo-shared.rule`. For a bare table or tree it may be
        `Foo.colors`.
        """
        path = PurePosixPath(self.rules.get(name, name))
        colours = f"{path.parent / path.stem}.colors"
        if path.suffix.lower() in _BARE_SECTIONS and colours in self.files:
            return f"@RULE Colours\n@COLORS\n{self.rule_text(colours).text}"
        shared = self.rules.get(f"{name.rpartition('-')[0] or name}-shared")
        return self.rule_text(shared).text if shared else None


class Folder(RuleDirectory):
    """The rule files in a folder on disk, which need not exist."""

    def __init__(self, path: Path, title: str = "") -> None:
        self._path = path
        self.title = title or printable(str(path.absolute()))

    @property
    def files(self) -> list[str]:
        try:
            with os.scandir(self._path) as entries:
                return sorted(each.name for each in entries if each.is_file())
        except OSError:
            return []

    def rule_text(self, file: str) -> RuleText:
        return read_rule_file(self._path / file)


def read_rule_file(path: Path) -> RuleText:
    """Return the content of a rule file on disk."""
    where = printable(str(path))
    try:
        with path.open("rb") as file:
            data = file.read(limits.RULE_FILE + 1)
    except OSError as error:
        raise CustomLifeException(f"cannot read {where:.300}: {error.strerror or error}") from None
    check_rule_size(len(data), where)
    return RuleText.of(data, path.name, where)


def check_rule_size(size: int, where: str) -> None:
    """Refuse a rule file of more than `limits.RULE_FILE` bytes."""
    limits.check(size, limits.RULE_FILE, f"bytes in {where}", "use a smaller rule")


def bundled_rules() -> Folder:
    """Return the folder of the rule files that come with lifeloom."""
    return Folder(Path(__file__).parent / "bundled", "lifeloom's own rules")


def user_rule_folder() -> Path:
    """Return the folder in which a user keeps the rule files that every pattern may use."""
    return platformdirs.user_data_path("lifeloom", appauthor=False, roaming=True) / "rules"


def golly_rule_folders() -> list[Path]:
    """Return the `Rules` folders of any installed Golly, with the user's own folders first."""
    folders = (home / "Rules" for home in golly_homes())
    return list(dict.fromkeys(filter(os.path.isdir, folders)))


def golly_homes() -> Iterator[Path]:
    """Yield the folders in which Golly may keep its `Rules` and `Patterns` folders.

    They need not exist.
    """
    yield Path(os.path.expanduser("~/.golly"))  # noqa: PTH111 (Path's version raises with no home)
    yield platformdirs.user_data_path("Golly", appauthor=False, roaming=True)
    for program in filter(None, map(shutil.which, ("golly", "bgolly"))):
        yield Path(program).resolve().parent
    yield from map(Path, ("/usr/local/share/golly", "/usr/share/golly"))
    yield from sorted(Path("/Applications").glob("[Gg]olly*"), reverse=True)
