"""Random sequences of steps, edits, algebra, saving and loading, against the oracle."""

import pickle
import random

import numpy as np
import pytest
from families import FAMILIES, SURFACES
from oracle import Automaton, copied_cell, states

from lifeloom import Pattern, World, load
from lifeloom.api.queries import as_pattern_data
from lifeloom.cells import Quadtree, nodes


def wireworld(state, at):
    heads = sum(each == 1 for each in at.values())
    return {1: 2, 2: 3, 3: 1 if heads in (1, 2) else 3}.get(state, 0)


ORACLES = FAMILIES | {"WireWorld": wireworld}


def check_tree(tree):
    """All leaves are at one depth, no square is stored twice or is empty, and results are half the size."""
    tables, squares = tree.store.tables, np.array([tree.root])
    for level in range(tree.level, nodes.LEAF_LEVEL, -1):
        squares = np.unique(squares[squares != 0])
        assert (squares < tables.used[nodes.NODES]).all()
        children, results = tables.nodes[squares, :4], tables.nodes[squares, nodes.RESULT]
        assert children.any(axis=1).all()
        assert np.array_equal(tree.store.join(children.copy()), squares)
        assert nodes.CLAIMED not in results
        known = results[(results != nodes.UNKNOWN) & (results != 0)]
        assert ((known >= nodes.LEAF) == (level == nodes.LEAF_LEVEL + 1)).all()
        squares = children.ravel()
    squares = np.unique(squares[squares != 0])
    assert (squares >= nodes.LEAF).all()
    leaves = tables.leaves[squares & nodes.INDEX]
    assert leaves.any(axis=1).all()
    assert np.array_equal(tree.store.keep_leaves(leaves), squares)


class Pair:
    """A world and its oracle. Each method does one thing to both."""

    def __init__(self, rule, suffix, rng, **options):
        self.world, self.rng, self.options = World(rule=f"{rule}:{suffix}", **options), rng, options
        self.oracle = Automaton({}, ORACLES[rule], suffix)
        self.edit()

    def _cells(self):
        count = self.world.rule.states
        places = [(self.rng.randrange(6), self.rng.randrange(6)) for _ in range(14)]
        return {place: self.rng.choice([1, 1, self.rng.randrange(1, count)]) for place in places}

    def _box(self):
        return tuple(self.rng.randrange(*span) for span in [(-3, 4), (-3, 4), (2, 9), (2, 9)])

    def _inside(self, box, wanted):
        left, top, width, height = box
        return {
            (x, y): state
            for (x, y), state in self.oracle.states.items()
            if (0 <= x - left < width and 0 <= y - top < height) == wanted
        }

    def _become(self, pattern, cells):
        self.world, self.oracle.states = World(pattern, **self.options), cells

    def step(self):
        count = self.rng.randint(1, 3)
        self.world.step(count)
        self.oracle.step(count)

    def after(self):
        self._become(self.world.pattern().after(2), self.oracle.step(2).states)

    def edit(self):
        for cell, state in self._cells().items():
            self.world[cell] = self.oracle.states[cell] = state

    def clear(self):
        self.world.clear(box := self._box())
        self.oracle.states = self._inside(box, False)

    def crop(self):
        box = self._box()
        self._become(self.world.pattern().crop(box), self._inside(box, True))

    def combine(self):
        other, cells, ours = World(rule=self.world.rule), self._cells(), self.oracle.states
        for cell, state in cells.items():
            other[cell] = state
        differing = {cell: (ours | cells)[cell] for cell in ours.keys() ^ cells.keys()}
        self._become(self.world.pattern() ^ other.pattern(), differing)

    def shift(self):
        source = copied_cell(self.oracle.suffix)
        moved = {source(x, y + 1): state for (x, y), state in self.oracle.states.items()}
        if None not in moved and len(moved) == len(self.oracle.states):
            self._become(self.world.pattern().shift(0, 1), moved)

    def turn_twice_and_back(self):
        far = Pattern.from_cells([] if self.world.size else [(2**70, 3)], rule=self.world.rule)
        turned = (self.world.pattern() | far).rotate().flip("x")
        self._become(turned.flip("x").rotate(-1) - far, self.oracle.states)

    def save_and_load(self):
        path = self.rng.choice(["w.rle", "w.mc.gz", "w.json", "w.xml"])
        self.world.save(path)
        self.world = load(path, **self.options)

    def send(self):
        self.world = pickle.loads(pickle.dumps(self.world))


ACTIONS = [action for name, action in vars(Pair).items() if name[0] != "_"]


@pytest.mark.parametrize("rule", ORACLES, ids=lambda rule: rule[:22])
def test_sequences(rule):
    rng, trees = random.Random(rule), 0
    places = [("", "tiles"), ("", "hashlife"), ("", "auto")]
    for suffix, engine in places + [(suffix, "auto") for suffix in rng.sample(SURFACES, 4)]:
        pair = Pair(rule, suffix, rng, engine=engine, threads=rng.randint(1, 3))
        for action in rng.sample(ACTIONS, len(ACTIONS)) + rng.sample(ACTIONS, 3):
            action(pair)
            assert states(pair.world) == pair.oracle.states, (suffix, engine, action)
            assert pair.world.generation == pair.oracle.generation
            if isinstance(cells := as_pattern_data(pair.world).content, Quadtree):
                check_tree(cells)
                trees += 1
    assert trees


@pytest.mark.parametrize("options", [{"threads": 1, "memory": 2**21}, {"threads": 2}])
def test_the_tree_of_a_long_run_is_sound(options):
    world = World.random(300, seed=5, size=None, engine="hashlife", **options)
    for generations in (700, 1024, 333):
        world.step(generations)
        check_tree(world._engine.tree)
        check_tree(Quadtree.of(as_pattern_data(world.pattern().shift(3, 2**65).rotate()).content))
