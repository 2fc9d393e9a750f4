"""The SAT searches against brute force, on boxes that are small enough to try every pattern in."""

import random
from itertools import islice

import numpy as np
import pytest
from oracle import (
    RULES,
    SQUARE,
    Oracle,
    copied_cell,
    drawn,
    normalised,
)
from searching import (
    FAMILIES,
    IMAGES,
    NEIGHBOURHOODS,
    cell_sets,
    random_rule,
    same_up_to,
    shape,
    tabulated,
)

from lifeloom import Pattern, search
from lifeloom.search.sat import predecessors, solver

GENERATORS = {
    "C1": "",
    "C2": "2",
    "C4": "4",
    "D2|": "|",
    "D2-": "-",
    "D2/": "/",
    "D2\\": "\\",
    "D4+": "|-",
    "D4x": "/\\",
    "D8": "|/",
}


def box_cells(width, height, left=0, top=0):
    return [(left + x, top + y) for y in range(height) for x in range(width)]


class AllPatterns:
    """Every union of some sets of cells, as a `[cell, pattern]` array over a frame."""

    def __init__(self, frame, parts, table, suffix=""):
        self.frame, self.table = frame, table
        self.row = {cell: index for index, cell in enumerate(frame)}
        source = copied_cell(suffix)
        self.neighbours = np.array(
            [[self.row.get(source(x + dx, y + dy), -1) for x, y in frame] for dx, dy in SQUARE]
        )
        numbers = np.arange(2 ** len(parts))
        self.start = np.zeros((len(frame), len(numbers)), bool)
        for index, part in enumerate(parts):
            self.start[self.rows(part)] = numbers >> index & 1

    def rows(self, cells):
        return [self.row[cell] for cell in cells]

    def step(self, cells):
        padded = np.vstack([cells, np.zeros_like(cells[:1])]).astype(np.uint16)
        return self.table[sum(padded[rows] << 8 - bit for bit, rows in enumerate(self.neighbours))]

    def within(self, cells, box):
        return ~cells[self.rows(set(self.frame) - set(box))].any(axis=0)

    def matches(self, cells, wanted, box):
        return ([cell in wanted for cell in box] == cells[self.rows(box)].T).all(axis=1)

    def spread(self, cells):
        """Return a number for each pattern that a shift leaves as it is."""
        z = np.array(self.frame) @ [1, 37]
        count, first, second = np.array([z**0, z, z**2]) @ cells
        return count * second - first**2 + count

    def cell_set(self, column):
        return frozenset(self.frame[index] for index in np.flatnonzero(column))

    def chosen(self, which):
        return {self.cell_set(column) for column in self.start.T[which]}


def periodic_patterns(rule, table, width, height, symmetry, periods):
    """Return, for each (period, dx, dy), a dict from each pattern that comes back so to its class."""
    box = box_cells(width, height)
    maps = [IMAGES[name] for name in GENERATORS[symmetry]]
    orbits = set()
    for cell in box:
        orbit = {cell}
        for _ in range(4):
            orbit |= {image(*each, width, height) for each in orbit for image in maps}
        orbits.add(frozenset(orbit))
    every = AllPatterns(box_cells(width + 2, height + 2, -1, -1), list(orbits), table)
    history, found = [every.start[:, 1:]], {}
    for period in range(1, periods + 1):
        keep = every.within(history[-1], box) & history[-1].any(axis=0)
        for image in maps:
            rows = every.rows(image(*cell, width, height) for cell in every.frame)
            keep &= (history[-1][rows] == history[-1]).all(axis=0)
        history = [each[:, keep] for each in history]
        history.append(every.step(history[-1]))
        waiting = np.ones(keep.sum(), bool)
        for index in np.flatnonzero(every.spread(history[0]) == every.spread(history[-1])):
            first, last = (every.cell_set(history[at][:, index]) for at in (0, -1))
            if normalised(first) != normalised(last):
                continue
            waiting[index] = False
            dx, dy = np.subtract(min(last), min(first)).tolist()
            lives = np.array([each[:, index] for each in history[:-1]])
            repeats = [(np.roll(lives, n, axis=0) == lives).all(axis=0) for n in range(1, period)]
            if dx or dy or not np.any(repeats, axis=0).all():
                key = min(shape(every.cell_set(phase), rule) for phase in lives)
                found.setdefault((period, dx, dy), {})[first] = key
        history = [each[:, waiting] for each in history]
    return found


def check_periodic(rule, width, height, symmetry, motion, expected):
    period, *displacement = motion
    if any(displacement):
        results = search.spaceships(period, displacement, width, height, symmetry, rule=rule)
    else:
        results = search.oscillators(period, (width, height), symmetry, rule=rule)
    return same_up_to(expected.get, cell_sets(results), expected)


SIZES = {
    "C1": [(4, 3), (3, 4)],
    "C2": [(5, 4), (5, 5)],
    "C4": [(6, 6), (7, 7)],
    "D2|": [(5, 4), (6, 4)],
    "D2-": [(4, 5), (4, 6)],
    "D2/": [(4, 4)],
    "D2\\": [(4, 4)],
    "D4+": [(7, 6), (6, 6)],
    "D4x": [(5, 5), (6, 6)],
    "D8": [(7, 7), (8, 8)],
}


@pytest.mark.parametrize("symmetry", GENERATORS)
def test_oscillators_in_random_rules(symmetry):
    rng, total = random.Random(symmetry), 0
    for family in FAMILIES:
        rule, table = random_rule(rng, family)
        width, height = rng.choice(SIZES[symmetry])
        found = periodic_patterns(rule, table, width, height, symmetry, 6)
        periods = [period for period, dx, dy in found if dx == dy == 0]
        motion = rng.choice([max(periods, default=2), rng.randint(2, 4)]), 0, 0
        total += check_periodic(rule, width, height, symmetry, motion, found.get(motion, {}))
    assert total


def test_a_period_that_no_one_cell_has_is_no_oscillator():
    rule, table = random_rule(random.Random(1154), "asymmetric")
    found = periodic_patterns(rule, table, 7, 2, "C1", 6)
    # This box has room for the two oscillators side by side, which together repeat every 6 generations.
    period_2, period_3 = (min(found[period, 0, 0], key=max) for period in (2, 3))
    both = normalised(period_2) | {(x + 4, y) for x, y in normalised(period_3)}
    assert max(both)[0] < 7
    assert (
        Oracle.of(both, rule=lambda cells: table[NEIGHBOURHOODS.index(cells)]).step(6).cells == both
    )
    check_periodic(rule, 7, 2, "C1", (6, 0, 0), found.get((6, 0, 0), {}))


@pytest.mark.parametrize(
    ("symmetry", "family", "seed"),
    [
        ("C1", "isotropic", 0),
        ("C1", "mirrored", 0),
        ("C1", "asymmetric", 4),
        ("D2|", "mirrored", 0),
        ("D2-", "isotropic", 0),
        ("D2/", "isotropic", 81),
        ("D2\\", "hexagonal", 110),
    ],
)
def test_spaceships_in_random_rules(symmetry, family, seed):
    """Most random rules have no small spaceship. These seeds give rules that do."""
    rule, table = random_rule(random.Random(seed), family)
    width, height = SIZES[symmetry][0]
    found = periodic_patterns(rule, table, width, height, symmetry, 6)
    motions = sorted(motion for motion in found if any(motion[1:]))
    doubled = tuple(2 * each for each in motions[0])
    for motion in {motions[0], motions[-1], doubled}:
        if motion[0] <= 6:
            check_periodic(rule, width, height, symmetry, motion, found.get(motion, {}))


@pytest.mark.parametrize("generations", [1, 2, 3])
@pytest.mark.parametrize("family", FAMILIES)
def test_predecessors_on_the_plane(family, generations):
    rng = random.Random(f"{family}{generations}")
    box, frame = box_cells(4, 3, -8, 4), box_cells(6, 5, -9, 3)
    target, expected = {(-7, 5), (-6, 5)}, ()
    while not expected:
        rule, table = random_rule(rng, family)
        every = AllPatterns(frame, [[cell] for cell in box], table)
        cells, fits = every.start, True
        for _ in range(generations):
            fits &= every.within(cells, box)
            cells = every.step(cells)
        expected = every.chosen(fits & every.matches(cells, target, frame))
    pattern = Pattern.from_cells(target, rule=rule)
    found = cell_sets(search.predecessors(pattern, generations, 1, smallest=generations != 2))
    assert same_up_to(lambda cells: shape(cells, rule), found, expected)
    assert generations == 2 or found == sorted(found, key=len)


def test_racing_solvers_give_the_same_results_as_one(monkeypatch):
    target = Pattern.from_cells(drawn("**./.**/.*."))

    def found(**options):
        return cell_sets(islice(search.predecessors(target, 1, 1, smallest=True, **options), 40))

    alone = found(threads=1)
    # With rounds this short, even an easy question is raced, and any solver may win.
    monkeypatch.setattr(solver, "_ROUND_CONFLICTS", 2)
    raced = found(threads=4)
    assert raced != alone
    assert list(map(len, raced)) == list(map(len, alone))
    smaller = {cells for cells in alone if len(cells) < len(alone[-1])}
    assert smaller
    assert smaller <= set(raced)


@pytest.mark.parametrize(("threads", "seed"), [(1, 0), (1, 9), (4, 0)])
def test_a_first_guess_changes_only_the_order_of_the_predecessors(monkeypatch, threads, seed):
    target = Pattern.from_cells(drawn("**./.**/.*."), size=4).after(1)
    unguided = cell_sets(search.predecessors(target, threads=1))
    monkeypatch.setattr(predecessors, "_GUESS_FROM_POPULATION", 1)
    monkeypatch.setattr(solver, "_ROUND_CONFLICTS", 2)
    guided = cell_sets(search.predecessors(target, threads=threads, seed=seed))
    assert guided != unguided
    assert sorted(map(sorted, guided)) == sorted(map(sorted, unguided))


def test_a_large_field_of_still_lifes_is_its_own_first_parent():
    corners = [(x, y) for x in range(0, 72, 6) for y in range(0, 72, 6)]
    blocks = Pattern.from_cells([cell for x, y in corners for cell in box_cells(2, 2, x, y)])
    assert next(search.predecessors(blocks)) == blocks


SURFACES = ["P4,3", "T4,3", "T4+1,3", "T3,4-1", "K4*,3", "K3,4*+1", "C4,3", "S3", "T1,5", "T2,2"]


@pytest.mark.parametrize("suffix", [*SURFACES, "T4,0", "T0,4", "P4,0"])
def test_predecessors_on_each_surface(suffix):
    rng = random.Random(suffix)
    width, height = Pattern.from_cells([], surface=suffix).size
    box = box_cells(width or 3, height or 3)
    frame = box_cells(width or 5, height or 5, 0 if width else -1, 0 if height else -1)
    finite = len(box) == len(frame)
    rule, table = random_rule(rng, "asymmetric", b0=finite)
    every = AllPatterns(frame, [[cell] for cell in box], table, suffix)
    later = every.step(every.start)
    if finite:
        later = every.step(later)
        target = every.cell_set(later[:, rng.randrange(later.shape[1])])
    else:
        target = {(1, 1)}
    expected = every.chosen(every.matches(later, target, frame))
    pattern = Pattern.from_cells(target, rule=rule, surface=suffix)
    found = cell_sets(search.predecessors(pattern, 2 if finite else 1, margin=1))
    assert same_up_to(lambda cells: cells, found, expected)


@pytest.mark.parametrize(
    ("suffix", "group"), [("P3,3", "=|-/\\243"), ("K3*,3", "=|-2"), ("S3", "=/\\2")]
)
def test_only_symmetries_of_the_surface_make_two_predecessors_the_same(suffix, group):
    frame = box_cells(3, 3)
    every = AllPatterns(frame, [[cell] for cell in frame], tabulated(RULES["B3/S23"])[1], suffix)
    expected = every.chosen(~every.step(every.start).any(axis=0))
    found = cell_sets(search.predecessors(Pattern.from_cells([], surface=suffix)))

    def key(cells):
        return min(tuple(sorted(IMAGES[name](*cell, 3, 3) for cell in cells)) for name in group)

    assert same_up_to(key, found, expected) > 10


def test_with_any_outside_only_the_box_has_to_match():
    rule, table = random_rule(random.Random(1), "asymmetric")
    frame, target = box_cells(5, 3, -1, -1), {(0, 0), (2, 0)}
    # Few neighbourhoods give a live cell, which keeps the number of results small.
    rule, table = tabulated(lambda cells: table[NEIGHBOURHOODS.index(cells)] and len(cells) == 2)
    every = AllPatterns(frame, [[cell] for cell in frame], table)
    expected = every.chosen(every.matches(every.step(every.start), target, box_cells(3, 1)))
    pattern = Pattern.from_cells(target, rule=rule)
    found = cell_sets(search.predecessors(pattern, margin=0, outside="any"))
    assert same_up_to(lambda cells: cells, found, expected)


def test_a_garden_of_eden_has_no_predecessor_whatever_is_outside():
    # Two cells side by side cannot both be born here, as each would need the other to be alive.
    rule, _ = tabulated(lambda cells: (0, 0) not in cells and {(-1, 0), (1, 0)} <= cells)
    assert list(search.predecessors(Pattern.loads("2o!", rule=rule), outside="any")) == []
    assert next(search.predecessors(Pattern.loads("obo!", rule=rule), outside="any"))


@pytest.mark.parametrize("family", FAMILIES)
def test_completions(family):
    rng, expected = random.Random(family), ()
    box, frame = box_cells(4, 3, -1, -1), box_cells(6, 5, -2, -2)
    alive, dead = {(0, 0), (1, 0)}, {(2, 1), (40, 40)}
    while len(expected) < 3:
        rule, table = random_rule(rng, family)
        every = AllPatterns(frame, [[cell] for cell in box], table)
        still = every.chosen((every.step(every.start) == every.start).all(axis=0))
        expected = [cells for cells in still if alive <= cells and not dead & cells]
    given = Pattern.from_cells(alive, rule=rule), Pattern.from_cells(dead)
    found = cell_sets(search.completions(*given, margin=1, smallest=True))
    assert same_up_to(lambda cells: cells, found, expected)
    assert found == sorted(found, key=len)


def test_the_glider_is_the_only_small_ship_of_its_speed():
    glider = Pattern.from_cells(drawn(".*./..*/***"))
    (found,) = search.spaceships(4, (-1, 1), 5, 5)
    assert found.after(4) == found.shift(-1, 1)
    assert found.canonical() in [glider.after(phase).canonical() for phase in range(4)]
    assert list(search.spaceships(8, (-2, 2), 6, 6)) == []
    assert list(search.spaceships(2, (0, 10**30), 5, 5)) == []
