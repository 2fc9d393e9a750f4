"""What states mean, and how they change: one module for each family of rules.

A family registers itself when its module is imported, and `Lookup.find` then knows its rules.
"""

from lifeloom.rules.aging import Aging
from lifeloom.rules.circuit import Circuit
from lifeloom.rules.generations import Generations
from lifeloom.rules.history import History, Super
from lifeloom.rules.investigator import Investigator
from lifeloom.rules.jvn import Hutton32, JvN29, Nobili32
from lifeloom.rules.lifelike import LIFE, LifeLike
from lifeloom.rules.lookup import Lookup
from lifeloom.rules.ltl.family import LargerThanLifeRule
from lifeloom.rules.rule import BaseRule
from lifeloom.rules.tables.table import Table

__all__ = [
    "LIFE",
    "Aging",
    "BaseRule",
    "Circuit",
    "Generations",
    "History",
    "Hutton32",
    "Investigator",
    "JvN29",
    "LargerThanLifeRule",
    "LifeLike",
    "Lookup",
    "Nobili32",
    "Super",
    "Table",
]
