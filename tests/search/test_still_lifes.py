"""The search for strict still lifes, against brute force and the known counts."""

import random
from collections import Counter
from functools import cache
from itertools import combinations, product
from pathlib import Path

import pytest
from oracle import HEXAGONAL, MOORE, SQUARE, normalised
from searching import FAMILIES, cell_sets, random_rule, same_up_to, shape

from lifeloom import search


def partitions(items):
    if not items:
        yield []
        return
    for rest in partitions(items[1:]):
        yield [items[0], *rest]
        for index, part in enumerate(rest):
            yield [*rest[:index], part | items[0], *rest[index + 1 :]]


@cache
def clusters(population):
    """Return every normalised set of cells in which steps of up to two cells lead from any to any other."""
    if population == 1:
        return {frozenset({(0, 0)})}
    return {
        frozenset(normalised(cells | {(x + dx, y + dy)}))
        for cells in clusters(population - 1)
        for (x, y), dx, dy in product(cells, range(-2, 3), range(-2, 3))
        if (x + dx, y + dy) not in cells
    }


@pytest.mark.parametrize("family", FAMILIES)
def test_strict_still_lifes_in_random_rules(family):
    rng, total = random.Random(family), 0
    touching = HEXAGONAL if family == "hexagonal" else MOORE
    for _ in range(4):
        rule, table = random_rule(rng, family)

        def is_still(cells, table=table):
            around = Counter()
            for (x, y), (bit, (dx, dy)) in product(cells, enumerate(SQUARE)):
                around[x - dx, y - dy] += 256 >> bit
            return all(table[number] == (cell in cells) for cell, number in around.items())

        def is_strict(cells):
            for parts in partitions([{cell} for cell in cells]):
                pairs = [pair for both in combinations(parts, 2) for pair in product(*both)]
                touch = any((x - u, y - v) in touching for (x, y), (u, v) in pairs)
                if len(parts) > 1 and not touch and all(map(is_still, parts)):
                    return False
            return True

        for population in (1, 2, 3, 4):
            expected = [each for each in clusters(population) if is_still(each) and is_strict(each)]
            found = cell_sets(search.still_lifes(population, rule=rule))
            total += same_up_to(lambda cells, rule=rule: shape(cells, rule), found, expected)
    assert total


def test_the_known_numbers_of_strict_still_lifes():
    """The numbers are those of the On-Line Encyclopedia of Integer Sequences, A019473."""
    found = [list(search.still_lifes(population)) for population in range(1, 12)]
    assert list(map(len, found)) == [0, 0, 0, 2, 1, 5, 4, 9, 10, 25, 46]
    assert all(each.after(1) == each and each.population == 11 for each in found[-1])


def test_a_rule_file_of_two_states_is_searched_as_its_table():
    lines = ["0,1,1,0,0,1", "1,1,1,1,0,0", "1,0,0,0,0,0"]
    header = "@RULE Pairs\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:permute\n"
    Path("Pairs.rule").write_text(header + "\n".join(lines))
    from_file = list(search.still_lifes(4, rule="Pairs.rule"))
    built_in = search.still_lifes(4, rule="B2/S124V")
    assert {shape(cells, "B2/S124V") for cells in cell_sets(from_file)} == {
        shape(cells, "B2/S124V") for cells in cell_sets(built_in)
    }
    assert {str(each.rule) for each in from_file} == {"Pairs"}
