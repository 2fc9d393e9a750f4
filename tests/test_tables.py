"""Rule files and rules from functions: what they mean, how they fail, and that every engine runs them."""

import os
import pickle
import random
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from oracle import RINGS, Automaton, states, tabled

from lifeloom import CustomLifeException, Rule, World, limits, load, loads, picture
from lifeloom.rules import Table
from lifeloom.rules.public import unwrap_rule

SQUARE = ["none", "permute", "rotate4", "rotate4reflect", "reflect_horizontal"]
SYMMETRIES = {
    "Moore": [*SQUARE, "rotate8", "rotate8reflect"],
    "vonNeumann": SQUARE,
    "hexagonal": ["none", "permute", "rotate2", "rotate3", "rotate6", "rotate6reflect"],
    "oneDimensional": ["none", "permute", "reflect"],
}
HEAD = "@RULE Test\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n"
TREE = "@RULE Test\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=6\n"
NORTH = "1 0 0\n1 1 1\n2 0 0\n2 1 1\n3 2 2\n3 3 3\n4 4 4\n4 5 5\n5 6 7\n"
"""Nine nodes, under which a cell takes the state of the one to its north."""


def random_table(neighbourhood, symmetry, count=3, used=(0, 1, 2), length=14):
    """Its text, and its oracle."""
    rng, cells = random.Random(neighbourhood + symmetry), len(RINGS[neighbourhood]) + 1
    variables = {name: rng.sample(used, rng.randint(2, len(used))) for name in "abcdefghijkLMN"}
    lines = [[0] * (cells + 1)]
    for _ in range(length):
        line = [rng.choice([*variables, *used]) for _ in range(cells)]
        lines.append([*line, rng.choice([*line, *used])])
    text = [
        f"@RULE Random\n@TABLE\nn_states:{count}\nneighborhood:{neighbourhood}\nsymmetries:{symmetry}",
        *(f"var {name}={{{','.join(map(str, values))}}}" for name, values in variables.items()),
        *(",".join(map(str, line)) for line in lines),
    ]
    return "\n".join(text), tabled(neighbourhood, symmetry, variables, lines)


def soup(rule, used, side, **options):
    cells = np.random.default_rng(side).choice(np.array(used, np.uint8), (side, side))
    return World.from_array(cells, rule=rule, **options)


@pytest.mark.parametrize(
    ("neighbourhood", "symmetry"), [(key, each) for key in SYMMETRIES for each in SYMMETRIES[key]]
)
def test_every_neighbourhood_and_symmetry(neighbourhood, symmetry):
    text, rule = random_table(neighbourhood, symmetry)
    slow = (neighbourhood, symmetry) == ("Moore", "permute")
    world = soup(Table.from_text(text), (0, 1, 2), 7 if slow else 14)
    before = states(world)
    world.step()
    assert before != states(world) == Automaton(before, rule, str(world.surface)).step().states


def test_golly_reads_the_tables_and_the_trees_as_we_do(program):
    Path("Random.rule").write_text(random_table("Moore", "rotate8reflect")[0])
    KINDS["small circuit"]()[0].save("Saved.rule")
    for name in ("Random", "Saved"):
        world = soup(f"{name}.rule", (0, 1, 2), 30, size=None)
        arguments = "-q -q -s ./ -a RuleLoader -m 9 -o theirs.mc ours.rle"
        world.save("ours.rle")
        command = [program("bgolly"), *arguments.split()]
        subprocess.run(command, check=True, capture_output=True, timeout=60)
        world.step(9)
        assert states(load("theirs.mc")) == states(world) != {}


def wires(cell, neighbours):
    """Heads become tails, and start heads beside them."""
    return (0, 2, 3, 1 if neighbours.count(1) in (1, 2) else 3)[cell]


def winding(cell, near):
    return (near.n + 2 * near.se + (cell == near.w == 2)) % 3


def scrambling(cell, near):
    return cell and hash((cell, near)) % 8 + 1


def from_function(function, count, neighbourhood, **options):
    rule = Rule.from_function(function, count, neighbourhood, **options)
    ring = RINGS[neighbourhood]

    class Near(tuple):
        n, se, w = (property(lambda near, at=at: near[at]) for at in (0, 2, 4))

    return rule, lambda state, at: function(state, Near(at[place] for place in ring)), range(count)


def many_states():
    used = (0, 1, 128, 255)
    text, rule = random_table("Moore", "rotate4", 256, used, 6)
    return Table.from_text(text), cache_by_square(rule), used


def cache_by_square(rule):
    known = cache(lambda state, items: rule(state, dict(items)))
    return lambda state, at: known(state, tuple(at.items()))


KINDS = {
    "counting": cache(lambda: from_function(wires, 4, "Moore", any_order=True)),
    "small circuit": cache(lambda: from_function(winding, 3, "hexagonal")),
    "look-up": cache(lambda: from_function(scrambling, 9, "vonNeumann")),
    "look-up of 256 states": cache(many_states),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("suffix", "engine"), [("", "tiles"), ("", "hashlife"), ("K7*,8", "dense"), ("T0,7", "auto")]
)
def test_every_engine_runs_every_kind(kind, suffix, engine):
    rule, following, used = KINDS[kind]()
    assert bool(unwrap_rule(rule).stages) == kind.startswith("look-up")
    world = soup(rule, used, 7, size=None).copy(surface=suffix, engine=engine)
    oracle = Automaton(states(world), following, suffix)
    for generations in (1, 2, 4):
        world.step(generations)
        assert states(world) == oracle.step(generations).states != {}
        world[3, 2] = oracle.states[3, 2] = used[-1]
        world[4, 4] = 0
        oracle.states.pop((4, 4), None)


def test_a_narrow_world_reads_a_table_the_right_way_round():
    rule, following, used = KINDS["look-up"]()
    world = World.from_array(np.random.default_rng(1).choice(used, (2100, 2)), rule=rule)
    oracle = Automaton(states(world), following, "P2,2100")
    world.step()
    assert states(world) == oracle.step().states


def test_a_fine_tree_is_read_and_collected_in_the_middle_of_a_step():
    world = soup(KINDS["look-up"]()[0], range(9), 40, size=None, engine="tiles")
    small, populations = world.copy(engine="hashlife", memory=2**21), set()
    store = small._engine._state.tree.store
    small.step(300, progress=lambda _: populations.add(small._engine.population))
    assert populations == {world.population}
    assert small._engine._state.tree.store is not store
    world.step(300)
    assert small == world


def test_a_tree_reads_its_neighbours_in_order():
    rule = Table.from_text(TREE.replace("6", "9") + NORTH)
    world = World.from_cells([(0, 0), (1, 0)], rule=rule)
    assert world.outcome().displacement == (0, 1)
    world.step(2**70)
    assert world.bounding_box == (0, 2**70, 2, 1)


def test_an_ant_is_found_to_build_its_highway():
    def ant(cell, near):
        """A state is the colour, plus twice the heading from 1 of any ant. It turns, and then moves."""
        colour = cell % 2 ^ (cell > 1)
        for side, state in enumerate(near):
            if state > 1 and (state // 2 + 2 * (state % 2)) % 4 == (side + 2) % 4:
                return colour + 2 * ((side + 2) % 4 + 1)
        return colour

    world = World.from_array(
        np.array([[2]]), rule=Rule.from_function(ant, 10, "vonNeumann"), size=None
    )
    outcome = world.outcome()
    assert (outcome.kind, outcome.period, outcome.growth) == ("growing", 104, 12)


def test_symmetries_are_proved_and_not_taken_from_the_heading():
    def count(text):
        return len(Table.from_text(text).symmetries)

    assert count(HEAD + "0,1,2,0,0,1") == 4
    assert count(HEAD + "0,1,0,0,0,1") == 8
    assert count(HEAD.replace("rotate4", "none") + "0,1,0,2,0,1\n0,2,0,1,0,1\n1,0,2,0,2,0") == 4
    assert count(random_table("hexagonal", "rotate6reflect")[0]) == 12


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "var a={1,2}\n0,a,0,0,0,a",
        HEAD + "010001\n020002 # bare digits",
        HEAD + "var b{1}\nvar a=b\nvar a={a, 2}\n0 a 0 0 0 a,",
        HEAD + "var one={1}\n0,1,0,0,0,one\nsymmetries:permute\n0,0,2,0,0,2\n0,1,0,0,0,2",
        HEAD.replace("rotate4", "none") + "010001\nsymmetries:rotate4\n020002",
        HEAD + "010001\nn_states:3\nneighborhood:vonNeumann\n020002",
        HEAD.replace("3", "2") + "010001\nn_states:3 (one more)\n020002",
        HEAD.replace("TABLE", "TABLE\nneighborhood:Moore\nsymmetries:rotate8") + "010001\n020002",
        HEAD + "0,1,0,0,0,1 // the first, of two\n0,2,0,0,0,2,1,x",
        HEAD + "010001 first\n0200021;",
        HEAD + "var a={1,2]\n0,a,0.,0),0,a",
        HEAD + "0,1,0,0,0,1;\n0,2,0,0,0,2//second",
        HEAD.replace("@TABLE", "@TREE is not used\n@table\n @TABLE\n@TABLE below\n@TABLE")
        + "010001\n020002",
        HEAD.replace("@TABLE", "@TABLE # retyped") + "010001\n020002",
        "\ufeff" + HEAD.replace("\n", " \r\n\r\n").replace(":", " : ") + "\t010001\r020002\r",
        HEAD.replace("TABLE", "table").replace("neighborhood:vonN", "Neighbourhood:von n")
        + "010001\n020002\n@ICONS\n0,0",
        HEAD + "010001\n020002\n@TREE\nonly the first is the rule",
    ],
)
def test_ways_to_write_one_table(text):
    assert Table.from_text(text) == Table.from_text(HEAD + "0,1,0,0,0,1\n0,2,0,0,0,2")


def test_the_last_symmetry_holds_for_the_transitions_before_it():
    world = World.from_cells([(0, 0)], rule=Table.from_text(HEAD + "010002\nsymmetries:none"))
    world.step()
    assert states(world) == {(0, 0): 1, (0, 1): 2}


@pytest.mark.parametrize(("first", "last"), [("hexagonal", "Moore"), ("Moore", "hexagonal")])
def test_the_last_neighbourhood_gives_the_shape_of_the_cells(first, last):
    settings = f"n_states:2\nneighborhood:{first}\nneighborhood:{last}\nsymmetries:none"
    assert Table.from_text(f"@RULE Test\n@TABLE\n{settings}").is_hexagonal == (last == "hexagonal")


def test_a_tree_may_repeat_its_settings():
    head = TREE.replace("6", "9")
    repeated = head.replace("=2", "=2;") + NORTH + "num_states=2"
    assert Table.from_text(repeated) == Table.from_text(head + NORTH)


def test_a_colour_out_of_range_is_brought_into_it():
    looks = f"@COLORS\n1 256 -1 128\n2 {'9' * 5000} 1 2;\n300 1 1 1"
    assert Table.from_text(HEAD + looks).colours == ((255, 0, 128), (255, 1, 2))


def test_colours_and_names():
    looks = "@COLORS\n0 0 0 200 0 200\n0 1 1 1\n2 9 250 9 green\n7 1 1 1\n@NAMES\n2 leaf #2\n9 none"
    rule = Table.from_text(HEAD.replace("3", "4") + looks)
    assert rule.colours == ((0, 0, 0), (9, 250, 9), (200, 0, 200))
    assert rule.state_names == ("", "", "leaf #2", "")
    assert Table.from_text(HEAD).colours == ((255, 0, 0), (255, 255, 0))
    assert (9, 250, 9) in {colour for _, colour in picture(loads("2B!", rule=rule)).getcolors()}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("@TABLE", 1, "starts with @RULE"),
        ("@RULE a/b", 1, "cannot name a rule"),
        ("@RULE Test\n@COLORS", 1, "no @TABLE or @TREE"),
        (HEAD.replace("3", "257"), 3, "from 2 to 256"),
        (HEAD.replace("vonNeumann", "Margolus"), 4, "unknown neighbourhood 'Margolus'"),
        (HEAD.replace("rotate4", "rotate8") + "\n000001", 5, "no symmetry 'rotate8'"),
        (HEAD.replace("n_states:3", "") + "000001", 6, "n_states: must come before"),
        (HEAD + "0,1,0,0,1", 6, "4 neighbours and a result, but this has 5"),
        (HEAD + "\n# note\n0,3,0,0,0,1", 8, "a state must be from 0 to 2, not '3'"),
        (HEAD + "0,x,0,0,0,1", 6, "'x' is neither a state nor a variable"),
        (HEAD + "var a={}", 6, "needs a name and states"),
        (HEAD + "var a={1,2}\n0,1,0,0,0,a", 7, "must also be among the cells"),
        (HEAD + "0,{1,2},0,0,0,1", 6, "'{1' is neither a state nor a variable"),
        (HEAD + "020002\nn_states:2", 7, "n_states must be from 3 to 256"),
        (HEAD + "020002\nneighborhood:Moore", 7, "cannot become Moore after transitions"),
        (HEAD + "neighborhood:hexagonal", 2, "no symmetry 'rotate4'"),
        (TREE + "1 0 1\nnum_states=3", 7, "cannot change after the first node"),
        (TREE + NORTH, 12, "num_nodes is 6, but the tree has more"),
        (TREE + "1 0 1", 2, "num_nodes is 6, but the tree has 1"),
        (TREE + "1 0 2", 6, "a state must be from 0 to 1"),
        (TREE + "1 0", 6, "needs 2 entries"),
        (TREE + "1 0 1\n3 0 0", 7, "0 is not an earlier node of level 2"),
        (TREE + "1 0 1\n" * 6, 2, "last node must have level 5"),
        (TREE.replace("=4", "=6"), 4, "must be 4 or 8"),
    ],
)
def test_a_fault_gets_its_file_line_and_cause(text, line, cause):
    Path("Test.rule").write_text(text)
    with pytest.raises(CustomLifeException, match=rf"Test\.rule, line {line}: .*{cause}"):
        World(rule="Test.rule")


def test_variables_without_bound_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "TABLE_VALUES", 8)
    with pytest.raises(CustomLifeException, match=r"line 8: 9 states listed .* limit of 8"):
        Table.from_text(HEAD + "var a={0,1,2}\nvar b=a\nvar c=a")


def test_damaged_rule_files_are_read_or_refused():
    rng, read = random.Random(1), 0
    seeds = [
        random_table("vonNeumann", "permute", length=4)[0] + "\n@COLORS\n1 2 3 4\n@NAMES\n1 x",
        HEAD + "010001\nsymmetries:none\n020002\n@COLORS\n0 0 0 9 9 9",
        TREE.replace("6", "9") + NORTH,
    ]
    scraps = ["", *"0123456789,={}:#@\n\r \0²٣-", "9" * 5000, "var ", "\n@TREE\n", "\n@TABLE\n"]
    for _ in range(int(os.environ.get("LIFELOOM_FUZZ", 800))):
        text = rng.choice(seeds)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(scraps) + text[at + rng.choice([0, 1, 1, 4, 999]) :]
        with suppress(CustomLifeException):
            rule = Table.from_text(text)
            read += 1
            assert rule.stages is not None and rule.symmetries
            assert loads(f"x = 1, y = 1, rule = {rule}\nA!\n{rule.text}").rule == Rule(rule)
    assert read > 20


def test_a_function_is_saved_with_its_names_colours_and_docstring():
    names = ["empty", "head", "tail", "copper\n@TABLE"]
    rule = Rule.from_function(wires, names, any_order=True, colours={1: "#0080ff", 3: (9, 8, 7)})
    assert (str(rule), rule.states, rule.state_names[3]) == ("wires", 4, "copper @TABLE")
    assert rule.colours == ((0, 128, 255), (255, 128, 0), (9, 8, 7))
    rule.save("wires.rule")
    assert World(rule="wires.rule").rule == rule == pickle.loads(pickle.dumps(rule))
    assert wires.__doc__ in Path("wires.rule").read_text()
    rule.save("Other.rule")
    assert str(World(rule="Other", rules=".").rule) == "Other"


def test_any_order_changes_only_the_number_of_calls():
    calls = []

    def majority(cell, neighbours):
        calls.append(neighbours)
        return np.int64(sorted([cell, *neighbours])[3])

    assert Rule.from_function(majority, 3, "hexagonal", any_order=True).states == 3
    assert len(calls) == 3 * 28
    assert Rule.from_function(majority, 3, "hexagonal") == Rule.from_function(
        majority, 3, "hexagonal", any_order=True
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Rule.from_function(lambda c, n: None, 2), r"gave None for the cell 0 with .*n=0"),
        (lambda: Rule.from_function(lambda c, n: c + 1, 2), "from 0 to 1, but gave 2"),
        (lambda: Rule.from_function(lambda c, n: [c], 2), r"gave \[0\]"),
        (lambda: Rule.from_function(wires, 7), "past the limit .* any_order=True"),
        (lambda: Rule.from_function(wires, 99, any_order=True), "past the limit"),
        (lambda: Rule.from_function(wires, 1), "at least 2"),
        (lambda: Rule.from_function("wires", 4), "needs a function"),
        (lambda: Rule.from_function(wires, 4, "square"), "unknown neighbourhood"),
        (lambda: Rule.from_function(wires, 4, name="my rule"), "cannot name a rule"),
        (lambda: Rule.from_function(wires, 4, colours={1: "red"}), "a colour is"),
        (lambda: Rule.from_function(wires, 4, colours={4: "#ffffff"}), "coloured state"),
        (lambda: Table.from_text(HEAD).save("Test.txt"), "must end in .rule"),
        (lambda: Rule.parse("Life").save("Life.rule"), "needs no rule file"),
        (lambda: World(rule=Table.from_text(HEAD + "000001")), "give the world a size"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises(CustomLifeException, match=message):
        call()


def test_kernels_come_back_from_disk_unless_damaged(monkeypatch, tmp_path):
    from lifeloom.engines.dense import kernel
    from lifeloom.jit import cache as disk

    # The loops are loaded first, or they would all be compiled again for the empty cache.
    soup(KINDS["look-up"]()[0], range(9), 9).step(3)
    monkeypatch.setenv("LIFELOOM_CACHE", str(tmp_path))
    monkeypatch.setattr(disk, "_SECONDS_WORTH_KEEPING", -1)
    written, write = [], kernel.step_for_module
    monkeypatch.setattr(kernel, write.__name__, lambda *a: written.append(1) or write(*a))

    def run():
        kernel.dense_kernel.cache_clear()
        world = soup(KINDS["look-up"]()[0], range(9), 9)
        world.step(3)
        return states(world), len(written)

    first, count = run()
    assert run() == (first, count)
    for entry in (tmp_path / "rules").iterdir():
        entry.write_bytes(entry.read_bytes()[:-9])
    assert run() == (first, 2 * count) != (first, 0)
