"""Reading and writing patterns in file formats.

`reading` turns a user's source into a `PatternData`. It unpacks any zip (`archive`) or gzip, wraps the
bytes in a `SourceText` (`source_text`), asks `detection` for the format, and looks that up in `registry`.
`writing` checks that a format can hold the pattern, and then saves it. `parsing/` has the code that several
formats share. `font` has the pixel font of `Pattern.from_text`. Every other module, and `snapshot/`, belongs
to one format.

To add a format:

1. Write a module here; `life106.py` is a short example. It needs
   `read(source: SourceText, start: int) -> PatternData`, where `start` is the offset of the pattern in
   `source.text`. Raise `source.error(offset, cause)` for a mistake in the file. If the format can be saved,
   add `write(pattern: PatternData) -> Iterator[bytes]`.
2. Add a `Format` to `registry.FORMATS`, with the extensions and what the format can hold. The command line
   and the window's dialogs take their lists of formats from there.
3. Make `detection.detect` return the format's name. Files are recognised by content, not by extension.
4. Describe the format in `docs/formats.md`, and test it in `tests/formats/`.
"""
