"""The exceptions that lifeloom raises."""

from lifeloom.text import printable


class CustomLifeException(Exception):
    """Any error of lifeloom's. The message says what is wrong, where, and what to do."""


class NegativeCoordinateException(CustomLifeException):
    """A cell, a grid or a finite world was given a negative coordinate."""


class CellCoordinateOutOfBoundariesException(CustomLifeException):
    """A cell lies past the right or bottom edge, or a pattern does not fit its world."""


class UnknownRule(CustomLifeException):
    """A text is neither a rule's spelling nor the name of a rule file that could be found."""


class BadRuleFile(CustomLifeException):
    """A rule file cannot be used. The message places the fault there, and not in the pattern."""


class SeveralPatterns(CustomLifeException):
    """A zip has more than one pattern, and none was chosen."""

    def __init__(self, archive: str, members: list[str]) -> None:
        super().__init__(archive, members)
        self.archive, self.members = archive, members
        self.sources = [f"{archive}#{member}" for member in members]
        """What `load` takes for each."""

    def __str__(self) -> str:
        heading = f"{self.archive} has {len(self.members):,} patterns; choose one:"
        return "\n  ".join(map(printable, [heading, *self.sources]))


class PassedOver(UserWarning):
    """A file has cells or a rule that were not read. Saving over that file is then refused."""


class IgnoredRule(PassedOver):
    """A file names a rule, in a format that always runs as Life."""

    def __init__(self, message: str, rule: object = None) -> None:
        super().__init__(message)
        self.rule = rule
        """The `Rule`, if it is a known one."""


class OutOfRoom(CustomLifeException):
    """Something is past a limit of size or memory. Another way of holding the cells may still do."""
