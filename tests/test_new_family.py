"""A family of rules is one class. This one is defined here, and everything else has to know it."""

from dataclasses import dataclass

import pytest
from oracle import Automaton, states

from lifeloom import World, loads, picture
from lifeloom.rules import Circuit


@dataclass(frozen=True, eq=False, repr=False)
class Sparks(Circuit):
    """State 1 becomes 2, 2 becomes 0, and 0 becomes 1 if the cell to its west is 1."""

    spelling, states, colours = "EastwardSparks", 3, ((1, 200, 3), (200, 5, 6))

    @classmethod
    def from_rulestring(cls, text):
        return cls() if text == cls.spelling else None

    def visible_bits(self, planes):
        return [planes[0] & ~planes[1]]

    def next(self, around, planes):
        return [around[0].centre | around[0].at(-1, 0) & ~planes[0], around[0].centre]


@pytest.mark.parametrize(
    ("suffix", "engine"), [("", "tiles"), ("", "hashlife"), ("K5,4*", "dense"), ("T0,4", "auto")]
)
def test_it_runs_is_saved_and_is_drawn(suffix, engine):
    world = loads(f"x = 3, y = 2, rule = EastwardSparks:{suffix}\nBA$2.A!", engine=engine)
    oracle = Automaton(states(world), lambda state, at: (int(at[-1, 0] == 1), 2, 0)[state], suffix)
    world.step(13)
    assert states(world) == oracle.step(13).states
    assert all(loads(world.dumps(name)) == world for name in ("rle", "mc", "json"))
    assert set(Sparks.colours) <= {colour for _, colour in picture(world).getcolors()}
    assert World.from_cells([(0, 0)], rule="EastwardSparks").outcome().speed == "c orthogonal"
