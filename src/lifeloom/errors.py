"""The exceptions that lifeloom raises."""

from typing import Self

from lifeloom.text import printable


class AdviceMixin(BaseException):
    """An error or warning whose message ends with different advice for different readers.

    `for_programs` ends the message on the command line and in Python, and `for_window` ends it in
    the window. Each is appended as it is, so it starts with its own punctuation or space.
    """

    def __init__(self, *args: object, for_programs: str = "", for_window: str = "") -> None:
        super().__init__(*args)
        self._for_programs = for_programs
        self._for_window = for_window

    def __str__(self) -> str:
        return self._message() + self._for_programs

    def window_message(self) -> str:
        """@private Return the message with only the advice that a user of the window can follow."""
        return self._message() + self._for_window

    def _message(self) -> str:
        return super().__str__()


class CustomLifeException(AdviceMixin, Exception):
    """The base of lifeloom's errors. The message says what is wrong, where, and what to do."""

    def with_prefix(self, prefix: str) -> Self:
        """@private Return an error of this class and advice, with `prefix` before the message."""
        return type(self)(
            prefix + self._message(), for_programs=self._for_programs, for_window=self._for_window
        )


class NegativeCoordinateException(CustomLifeException):
    """A cell, a grid or a finite world was given a negative coordinate."""


class CellCoordinateOutOfBoundariesException(CustomLifeException):
    """A cell lies past the right or bottom edge, or a pattern does not fit its world."""


class UnknownRule(CustomLifeException):
    """A text is neither a rule's spelling nor the name of a rule file that could be found."""


class BadRuleFile(CustomLifeException):
    """A rule file cannot be used. The message blames the rule file, and not the pattern."""


class SeveralPatterns(CustomLifeException):
    """A zip has more than one pattern, and none was chosen."""

    def __init__(self, archive: str, members: list[str]) -> None:
        super().__init__(archive, members)
        self.archive = archive
        self.members = members
        self.sources = [f"{archive}#{member}" for member in members]
        """The text to give to `load` for each of the `members`."""

    def _message(self) -> str:
        heading = f"{self.archive} has {len(self.members):,} patterns; choose one:"
        return "\n  ".join(map(printable, [heading, *self.sources]))


class PassedOver(AdviceMixin, UserWarning):
    """A file has cells or a rule that were not read. Saving over that file is then refused."""


class IgnoredRule(PassedOver):
    """A file names a rule, in a format that always runs as Life."""

    def __init__(self, message: str, rule: object = None, *, for_programs: str = "") -> None:
        super().__init__(message, for_programs=for_programs)
        self.rule = rule
        """The rule that the file names, or None if that rule is unknown."""


class OutOfRoom(CustomLifeException):
    """A limit of size or memory was passed. Another engine or cell format may still succeed."""
