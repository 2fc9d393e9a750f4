"""A zip of patterns and their rule files. It is read in memory, and its scripts are never run."""

import io
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from lifeloom import limits
from lifeloom.errors import CustomLifeException, SeveralPatterns
from lifeloom.formats.registry import FORMATS
from lifeloom.rules.rule_paths import RuleDirectory, RuleText, check_rule_size
from lifeloom.text import printable

_ENTRY = b"PK\1\2"
_ENCRYPTED = 1
_MENTIONED = 10
_ANY = tuple(extension for each in FORMATS.values() for extension in each.extensions)
_SURE = tuple(each for each in _ANY if each not in (".txt", ".xml", ".json"))
"""The others are more often notes, and count as patterns only in a zip with none of these."""


class Archive(RuleDirectory):
    """A zip, opened at the `member` that was `asked` for, or else at its only pattern."""

    def __init__(self, data: bytes, name: str, asked: str) -> None:
        self._name, self.title = name, printable(name)
        limits.check(data.count(_ENTRY), limits.ZIP_MEMBERS, f"files in {self.title}", "split it")
        with _explained(self.title):
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        named = {each.filename.replace("\\", "/"): each for each in self._zip.infolist()}
        self._members = {file: named[file] for file in sorted(named) if _is_wanted(file)}
        self.member = self._chosen(asked.replace("\\", "/"))

    @property
    def files(self) -> list[str]:
        own = PurePosixPath(self.member).parent
        return sorted(self._members, key=lambda file: PurePosixPath(file).parent != own)

    def _chosen(self, asked: str) -> str:
        """A name may leave out folders, and be in any letter case."""
        if asked in self._members:
            return asked
        ending = f"/{asked.lower()}"
        found = [file for file in self._members if asked and f"/{file.lower()}".endswith(ending)]
        patterns = found or _patterns(self._members)
        if len(patterns) == 1 and (found or not asked):
            return patterns[0]
        if not patterns:
            raise CustomLifeException(
                f"{self.title} has no pattern file, and lifeloom runs no scripts; "
                f"it has {_some(list(self._members)) or 'nothing'}"
            )
        if asked and not found:
            raise CustomLifeException(
                f"{self.title} has no {asked!r:.200}; it has {_some(patterns)}"
            )
        raise SeveralPatterns(self._name, patterns)

    def name_of(self, file: str) -> str:
        """What messages call a member."""
        return f"{self.title}#{printable(file)}"

    def content(self, file: str, check_size: Callable[[int, str], None]) -> bytes:
        """A member's bytes, once `check_size` has passed their number."""
        member, name = self._members[file], self.name_of(file)
        if member.flag_bits & _ENCRYPTED:
            raise CustomLifeException(f"{name} is encrypted; unpack it first")
        # Python puts no bound on what the other methods expand to.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise CustomLifeException(f"{name} is compressed in an unusual way; unpack it first")
        check_size(member.file_size, name)
        with _explained(self.title), self._zip.open(member) as stream:
            return stream.read(member.file_size)

    def rule_text(self, file: str) -> RuleText:
        return RuleText.of(self.content(file, check_rule_size), file, self.name_of(file))


@contextmanager
def _explained(title: str) -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        ValueError,
        OverflowError,
        NotImplementedError,
    ) as error:
        cause = printable(str(error)) or "it is cut short"
        raise CustomLifeException(f"{title} is a damaged zip file: {cause:.200}") from None


def patterns_in(path: Path) -> list[str]:
    """The members of a zip on disk that are named like patterns. None is read."""
    with _explained(printable(path.name)), zipfile.ZipFile(path) as archive:
        names = (name.replace("\\", "/") for name in archive.namelist())
        return _patterns(sorted(filter(_is_wanted, names)))


def is_named_like_a_pattern(file: str, extensions: tuple[str, ...] = _ANY) -> bool:
    """Whether it has a format's extension."""
    return file.lower().removesuffix(".gz").endswith(extensions)


def _patterns(files: Collection[str]) -> list[str]:
    sure = [file for file in files if is_named_like_a_pattern(file, _SURE)]
    return sure or [file for file in files if is_named_like_a_pattern(file)]


def _is_wanted(file: str) -> bool:
    """Whether it is neither a folder nor something that a file manager has added."""
    *folders, name = file.split("/")
    return bool(name) and not name.startswith(".") and "__MACOSX" not in folders


def _some(files: list[str]) -> str:
    more = f" and {len(files) - _MENTIONED:,} more" * (len(files) > _MENTIONED)
    return ", ".join(f"{file!r:.200}" for file in files[:_MENTIONED]) + more
