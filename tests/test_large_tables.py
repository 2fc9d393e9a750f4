"""Tables that are too large to expand, and so run by matching their transitions."""

import pickle
import random
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from oracle import RINGS, Automaton, states, tabled
from test_tables import SYMMETRIES, cache_by_square, random_table, soup

from lifeloom import CustomLifeException, World, evolve, load, loads
from lifeloom.rules import Table
from lifeloom.rules.public import unwrap_rule

USED = (0, 1, 99, 255)


def too_large(text, neighbourhood="Moore"):
    """Add transitions with millions of bindings, all of states that are not `USED`, to a table of 256."""
    others = ",".join(map(str, range(100, 250)))
    line = ",".join(["u", "u", *["v"] * len(RINGS[neighbourhood])])
    rule = Table.from_text(f"{text}\nvar u={{{others}}}\nvar v=u\n" + f"{line}\n" * 20)
    assert unwrap_rule(rule).matcher
    return rule


def written(count, symmetry, variables, lines, neighbourhood="Moore"):
    return "\n".join(
        [
            f"@RULE Hard\n@TABLE\nn_states:{count}\nneighborhood:{neighbourhood}\nsymmetries:{symmetry}",
            *(f"var {name}={{{','.join(map(str, each))}}}" for name, each in variables.items()),
            *(",".join(map(str, line)) for line in lines),
            "",
        ]
    )


@cache
def sparse_table(count, symmetry, length):
    """Return the text and oracle of a table whose lines each look for a few states among the neighbours."""
    rng = random.Random(count)
    variables = dict.fromkeys("abcdefghi", range(count))
    variables |= {name: rng.sample(range(1, count), 4) for name in "pq"}
    lines = []
    for _ in range(length):
        near, result = (
            [rng.randrange(1, count), rng.randrange(count), *"abcdef"],
            rng.randrange(count),
        )
        if rng.random() < 0.2:
            near[1:4], result = "ppq", "q"
        rng.shuffle(near)
        lines.append([rng.choice(["i", 0, *rng.sample(range(count), 6)]), *near, result])
    following = cache_by_square(tabled("Moore", symmetry, variables, lines))
    return written(count, symmetry, variables, lines), following


@cache
def hard_rule():
    rule = Table.from_text(sparse_table(35, "rotate4reflect", 200)[0])
    assert unwrap_rule(rule).matcher
    return rule


@pytest.mark.parametrize(
    ("neighbourhood", "symmetry"), [(key, each) for key in SYMMETRIES for each in SYMMETRIES[key]]
)
def test_matching_agrees_with_the_oracle_and_with_expanding(neighbourhood, symmetry):
    text, following = random_table(neighbourhood, symmetry, 256, USED, 24)
    matched, expanded = too_large(text, neighbourhood), Table.from_text(text)
    assert not unwrap_rule(expanded).matcher
    first, second = soup(matched, USED, 40), soup(expanded, USED, 40)
    before = states(first)
    first.step()
    second.step()
    assert before != states(first) == states(second)
    # The oracle tries each of the 8! orders of the neighbours under `permute`.
    small = soup(matched, USED, 3 if (neighbourhood, symmetry) == ("Moore", "permute") else 9)
    oracle = Automaton(states(small), following, str(small.surface))
    small.step()
    assert states(small) == oracle.step().states


@pytest.mark.parametrize(
    ("suffix", "engine"),
    [("", "tiles"), ("", "hashlife"), ("K7*,8", "dense"), ("T0,7", "auto"), ("S8", "dense")],
)
def test_every_engine_matches_transitions(suffix, engine):
    world = soup(hard_rule(), range(35), 7, size=None).copy(surface=suffix, engine=engine)
    oracle = Automaton(states(world), sparse_table(35, "rotate4reflect", 200)[1], suffix)
    for generations in (1, 2):
        before = states(world)
        world.step(generations)
        assert before != states(world) == oracle.step(generations).states


def test_a_stack_matches_transitions():
    stack = np.random.default_rng(1).integers(0, 35, (300, 6, 5), np.uint8)
    later = evolve(stack, 2, rule=hard_rule(), wrap=True)
    for before, after in zip(stack[::30], later[::30], strict=True):
        world = World.from_array(before, rule=hard_rule(), wrap=True)
        world.step(2)
        assert np.array_equal(world, after)
    assert not np.array_equal(stack[::30], later[::30])


@pytest.mark.parametrize(
    ("count", "symmetry", "length"), [(35, "rotate8reflect", 200), (256, "rotate4", 900)]
)
def test_golly_agrees(program, count, symmetry, length):
    Path("Hard.rule").write_text(sparse_table(count, symmetry, length)[0])
    world = soup("Hard.rule", range(count), 40, size=None)
    assert unwrap_rule(world.rule).matcher
    world.save("ours.rle")
    arguments = "-q -q -s ./ -a RuleLoader -m 5 -o theirs.mc ours.rle"
    command = [program("bgolly"), *arguments.split()]
    subprocess.run(command, check=True, capture_output=True, timeout=60)
    before = states(world)
    world.step(5)
    assert before != states(world) == states(load("theirs.mc"))


@pytest.mark.parametrize("symmetry", ["none", "rotate8reflect", "permute"])
def test_four_bound_variables_of_256_states_choose_by_their_order(symmetry):
    variables = dict.fromkeys("abc", range(256)) | {"d": range(255, -1, -1)}
    lines = [[1, *"abcdabcd", "c"], [2, *"aabbccdd", "a"], ["a", *"aaabbbcd", "d"]]
    rule = Table.from_text(written(256, symmetry, variables, lines))
    following = tabled("Moore", symmetry, variables, lines)
    cases = [
        (1, 7, 200, 9, 255, 7, 200, 9, 255),
        (1, 7, 200, 9, 255, 7, 200, 9, 254),
        (2, 5, 5, 0, 0, 130, 130, 4, 4),
        (6, 6, 6, 6, 8, 8, 8, 3, 250),
    ]
    for centre, *neighbours in cases:
        near = dict(zip(RINGS["Moore"], neighbours, strict=True))
        world = World(size=3, rule=rule)
        for (x, y), state in (near | {(0, 0): centre}).items():
            world[x + 1, y + 1] = state
        world.step()
        assert states(world).get((1, 1), 0) == following(centre, near)


def test_a_long_table_with_many_centres_finds_its_first_match():
    """Each line allows most centres, so there are too many rows to give every centre its own."""
    rng = random.Random(1)
    variables = {f"c{n}": rng.sample(range(256), 200) for n in range(9)}
    lines = [[f"c{n % 9}", *rng.choices(USED, k=4), rng.choice(USED)] for n in range(400)]
    world = soup(
        too_large(written(256, "none", variables, lines, "vonNeumann"), "vonNeumann"), USED, 16
    )
    oracle = Automaton(states(world), tabled("vonNeumann", "none", variables, lines), "P16,16")
    world.step()
    assert states(world) == oracle.step().states


def test_a_matched_table_is_saved_and_opened_again():
    world = soup(hard_rule(), range(35), 9, size=None)
    copies = [loads(world.dumps(kind)) for kind in ("rle", "mc", "json")]
    copies.append(pickle.loads(pickle.dumps(world)))
    for each in (world, *copies):
        each.step(3)
    assert copies == [world] * 4


def test_matched_tables_are_equal_if_their_transitions_are():
    text = written(256, "rotate4", {"a": (1, 2), "b": (1, 2)}, [[0, "a", "b", *[0] * 6, 1]])
    assert too_large(text) == too_large(text.replace(",", " , ") + "# A comment.")
    assert too_large(text) != too_large(text.replace("a,b", "a,a"))
    assert too_large(text) != too_large(text.replace("rotate4", "rotate8"))


def test_a_matched_table_knows_its_symmetries_and_its_empty_space():
    def rule(symmetry, line):
        return too_large(written(256, symmetry, {}, [line]))

    falling = rule("reflect_horizontal", [0, 1, *[0] * 7, 1])
    assert set(falling.symmetries) == {((1, 0), (0, 1)), ((-1, 0), (0, 1))}
    counts = [len(rule(each, [1] * 10).symmetries) for each in ("none", "rotate8", "permute")]
    assert counts == [1, 4, 8]
    filling = rule("none", [*[0] * 9, 7])
    with pytest.raises(CustomLifeException, match="give the world a size"):
        World(rule=filling)
    world = World(rule=filling, size=(2, 1))
    world.step()
    assert states(world) == {(0, 0): 7, (1, 0): 7}


def test_a_spaceship_is_identified_under_a_matched_table():
    rule = too_large(written(256, "none", {}, [[0, 1, *[0] * 7, 1], [1, *[0] * 9]]))
    world = World.from_cells([(0, 0)], rule=rule)
    assert world.outcome().displacement == (0, 1)
    world.step(2**70)
    assert world.bounding_box == (0, 2**70, 1, 1)
