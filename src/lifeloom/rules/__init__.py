"""Two-state rules on the 3 x 3 neighbourhood: their spellings, and their Boolean circuits."""

from lifeloom.rules.rule import LIFE, Rule

__all__ = ["LIFE", "Rule"]
