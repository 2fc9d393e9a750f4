"""Every format, and what of a world it can say. A format's module is loaded only when it is used."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from lifeloom.errors import CustomLifeException
from lifeloom.runtime.files import PathLike, as_path

RULE, STATES, AGING = "rule", "states", "aging"
SIZE, EDGES, PLANE = "size", "joined or endless edges", "unbounded plane"
ANY_SIDE = "endless or short side, which Golly takes to be twice the range"


@dataclass(frozen=True)
class Format:
    """A kind of file. It has `extensions` if a file can be expected to be named for it."""

    name: str
    title: str
    module: str
    extensions: tuple[str, ...] = ()
    holds: frozenset[str] = frozenset()
    """Nothing, if it is only read."""
    reader: str = "read"
    is_array: bool = False
    """Whether it is binary, and has a cell's state at each place of a frame."""

    def read(self, document: Any, start: int) -> Any:
        """The `Moment` that starts at an offset of a `SourceText`."""
        reader = getattr(import_module(f"lifeloom.formats.{self.module}"), self.reader)
        return reader(document, start)

    def write(self, moment: Any) -> Iterator[bytes]:
        """The content of a `Moment`'s file, piece by piece."""
        yield from import_module(f"lifeloom.formats.{self.module}").write(moment)


_GOLLY = frozenset({RULE, STATES, SIZE, EDGES, PLANE})
_SNAPSHOT = _GOLLY | {AGING, ANY_SIDE}
FORMATS = {
    each.name: each
    for each in (
        Format("rle", "RLE", "rle", (".rle",), _GOLLY),
        Format("mc", "Macrocell", "macrocell", (".mc",), _GOLLY),
        Format("life105", "Life 1.05", "life105", (".lif", ".life"), frozenset({PLANE})),
        Format("life106", "Life 1.06", "life106", (".l06",), frozenset({PLANE})),
        Format("cells", "Plaintext", "plaintext", (".cells", ".l"), frozenset({PLANE})),
        Format("txt", "Text grid", "textgrid", (".txt",), frozenset({SIZE})),
        Format("xml", "XML snapshot", "snapshot_xml", (".xml",), _SNAPSHOT),
        Format("json", "JSON snapshot", "snapshot_json", (".json",), _SNAPSHOT),
        Format("npy", "NumPy array", "npy", (".npy",), frozenset({SIZE, STATES}), is_array=True),
        Format("mcell", "MCell", "mcell", (".mcl",)),
        Format("hashes", "Picture in #", "sketches", reader="read_hashes"),
        Format("digits", "Picture in 0 and 1", "sketches", reader="read_digits"),
        Format("apgcode", "apgcode", "apgcodes", reader="read_file"),
    )
}
WRITABLE = tuple(each for each in FORMATS.values() if each.holds)


def format_of(path: PathLike, name: str | None = None) -> Format:
    """The format to write: that with a name, such as `rle` or `Life 1.06`, or else a file's extension."""
    file_name = (
        as_path(path).name.lower().removesuffix(".gz") if name is None else f".{name}".lower()
    )
    for candidate in WRITABLE:
        is_title = _squeezed(file_name) == _squeezed(candidate.title)
        if is_title or file_name.endswith(candidate.extensions):
            return candidate
    known = ", ".join(candidate.extensions[0] for candidate in WRITABLE)
    if file_name.endswith((".png", ".gif", ".mp4")):
        known += ", or for pictures 'lifeloom render' (in Python, picture or animate)"
    raise CustomLifeException(
        f"cannot tell a format to write from {str(name or path)!r:.200}; use one of {known}"
    )


def is_picture(path: PathLike, name: str | None = None) -> bool:
    """Whether that name, or else the file's extension, asks for a PNG."""
    return (as_path(path).suffix if name is None else f".{name}").lower() == ".png"


def _squeezed(title: str) -> str:
    return title.lower().replace(" ", "").replace(".", "")
