"""Reading a zip of patterns and their rule files. A zip is read in memory, and no script in it is run."""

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

_ENTRY_SIGNATURE = b"PK\1\2"
"""The bytes that start each member's entry in a zip's directory."""
_ENCRYPTED_FLAG = 1
_MAX_NAMES_IN_MESSAGE = 10
_PICTURE_EXTENSIONS = FORMATS["picture"].extensions
_PATTERN_EXTENSIONS = tuple(
    extension
    for each in FORMATS.values()
    for extension in each.extensions
    if extension not in _PICTURE_EXTENSIONS
)
"""The extensions of every format but pictures, which beside patterns are usually illustrations."""
_CERTAIN_EXTENSIONS = tuple(
    each for each in _PATTERN_EXTENSIONS if each not in (".txt", ".xml", ".json")
)
"""The extensions that surely mean a pattern.

The other three often hold notes, so they count only in a zip that has no file with one of these.
"""


class Archive(RuleDirectory):
    """An open zip, which also serves as a directory of rule files.

    `member` is the pattern file to read: the member that was `asked` for, or else the zip's only pattern.
    """

    def __init__(self, data: bytes, name: str, asked: str) -> None:
        self._name, self.title = name, printable(name)
        limits.check(
            data.count(_ENTRY_SIGNATURE), limits.ZIP_MEMBERS, f"files in {self.title}", "split it"
        )
        with _explaining_damage(self.title):
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        named = {each.filename.replace("\\", "/"): each for each in self._zip.infolist()}
        self._members = {file: named[file] for file in sorted(named) if _is_ordinary_file(file)}
        self.member = self._choose_member(asked.replace("\\", "/"))

    @property
    def files(self) -> list[str]:
        """The names of all the members, starting with those in the same folder as `member`."""
        pattern_folder = PurePosixPath(self.member).parent
        return sorted(self._members, key=lambda file: PurePosixPath(file).parent != pattern_folder)

    def _choose_member(self, asked: str) -> str:
        """Return the full name of the member to read. `asked` may omit folders, and be in any letter case."""
        if asked in self._members:
            return asked
        matching = []
        if asked:
            ending = f"/{asked.lower()}"
            matching = [file for file in self._members if f"/{file.lower()}".endswith(ending)]
        patterns = matching or _pattern_files(self._members)
        if not patterns:
            raise CustomLifeException(
                f"{self.title} has no pattern file, and lifeloom runs no scripts; "
                f"it has {_list_names(list(self._members)) or 'nothing'}"
            )
        if asked and not matching:
            raise CustomLifeException(
                f"{self.title} has no {asked!r:.200}; it has {_list_names(patterns)}"
            )
        if len(patterns) > 1:
            raise SeveralPatterns(self._name, patterns)
        return patterns[0]

    def name_of(self, file: str) -> str:
        """Return the name that messages use for a member, such as `all.zip#gun.rle`."""
        return f"{self.title}#{printable(file)}"

    def read_member(self, file: str, check_size: Callable[[int, str], None]) -> bytes:
        """Return a member's bytes. `check_size(size, name)` is called first, and may refuse the member."""
        member, name = self._members[file], self.name_of(file)
        if member.flag_bits & _ENCRYPTED_FLAG:
            raise CustomLifeException(f"{name} is encrypted; unpack it first")
        # Python puts no bound on what the other methods expand to.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise CustomLifeException(f"{name} is compressed in an unusual way; unpack it first")
        check_size(member.file_size, name)
        with _explaining_damage(self.title), self._zip.open(member) as stream:
            return stream.read(member.file_size)

    def rule_text(self, file: str) -> RuleText:
        """Return the text of a member that is a rule file."""
        return RuleText.of(self.read_member(file, check_rule_size), file, self.name_of(file))


@contextmanager
def _explaining_damage(title: str) -> Iterator[None]:
    """Turn the errors that a damaged zip raises in the block into a message for the user."""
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
    """Return the members of a zip on disk that are named like patterns, without reading any member."""
    with _explaining_damage(printable(path.name)), zipfile.ZipFile(path) as archive:
        names = (name.replace("\\", "/") for name in archive.namelist())
        return _pattern_files(sorted(filter(_is_ordinary_file, names)))


def is_named_like_a_pattern(file: str, extensions: tuple[str, ...] = _PATTERN_EXTENSIONS) -> bool:
    """Return whether a file name ends in a format's extension, with or without a further `.gz`."""
    return file.lower().removesuffix(".gz").endswith(extensions)


def _pattern_files(files: Collection[str]) -> list[str]:
    """Return the files that are taken for patterns, judging by their extensions."""
    for extensions in (_CERTAIN_EXTENSIONS, _PATTERN_EXTENSIONS, _PICTURE_EXTENSIONS):
        if patterns := [file for file in files if is_named_like_a_pattern(file, extensions)]:
            return patterns
    return []


def _is_ordinary_file(file: str) -> bool:
    """Return whether a member is neither a folder nor a hidden file that a file manager has added."""
    *folders, name = file.split("/")
    return bool(name) and not name.startswith(".") and "__MACOSX" not in folders


def _list_names(files: list[str]) -> str:
    """Return the first few file names as a list for an error message."""
    listed = ", ".join(f"{file!r:.200}" for file in files[:_MAX_NAMES_IN_MESSAGE])
    if len(files) > _MAX_NAMES_IN_MESSAGE:
        listed += f" and {len(files) - _MAX_NAMES_IN_MESSAGE:,} more"
    return listed
