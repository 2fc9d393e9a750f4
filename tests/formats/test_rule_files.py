"""Where a pattern's rule file is found, and how it is saved with the pattern."""

import json
import pickle
import subprocess
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from oracle import states
from rule_files import SEED, put, tint, tinted, zipped

import lifeloom
from lifeloom import CustomLifeException, Rule, World, load, loads, picture
from lifeloom.rules.public import unwrap_rule

SCHEMAS = Path(lifeloom.__file__).parent / "schemas"
KINDS = ("rle", "mc", "xml", "json")


def test_the_nearest_rule_file_wins():
    folders = ["here", "first", "second", "users", "gollys"]
    for state, folder in enumerate(folders, 3):
        put(f"{folder}/WireWorld.rule", tint(state, "WireWorld"))
    seed = SEED.replace("Tint", "WireWorld")
    assert tinted(load(put("here/own.rle", seed + tint(8, "WireWorld")), rules="first")) == 8
    pattern = put("here/seed.rle", seed)
    for state, folder in enumerate(folders, 3):
        assert tinted(load(pattern, rules=["first", Path("second")])) == state
        Path(folder, "WireWorld.rule").unlink()
    assert load(pattern).rule.state_names[3] == "copper"


def test_a_missing_rule_says_where_it_was_looked_for():
    Path("given").mkdir()
    with pytest.raises(CustomLifeException, match=r"seed\.rle, line 1") as caught:
        load(put("here/seed.rle", SEED + tint(2, "Other")), rules="given")
    message = str(caught.value)
    places = ["'Tint.rule'", "here,", "given,", "users,", "gollys and", "own rules", "'Other'"]
    assert sorted(places, key=message.index) == places
    with pytest.raises(CustomLifeException, match="no folder misspelt"):
        loads(SEED, rules="misspelt")


@pytest.mark.parametrize("name", ["../Tint", "../Tint.rule", "..\\Tint", "{}/Tint.rule", "in/Tint"])
def test_a_name_in_a_file_is_never_a_path(name):
    put("Tint.rule", tint(2))
    put("here/in/Tint.rule", tint(2))
    name = name.format(Path.cwd())
    for text in (
        SEED.replace("Tint", name),
        f"[M2]\n#R {name}\n1 1 0 0 0\n",
        json.dumps({"world": {"width": 1, "height": 1, "rule": name}}),
    ):
        with pytest.raises(CustomLifeException, match="unknown rule"):
            load(put("here/seed", text), rules="here")


def test_the_rule_option_takes_a_path_or_a_name(cli):
    path = put("a:b/Tint.rule", tint(5))
    assert tinted(World.from_cells([(0, 0)], rule=path)) == 5
    assert World(rule=f"{path}:T8,6").size == (8, 6)
    assert tinted(loads(SEED, rule=str(path))) == 5
    assert tinted(loads(SEED.replace("Tint", "Lost"), rule=path)) == 5
    assert tinted(load(put("a:b/life.rle", "o!"), rule="Tint")) == 5
    assert tinted(loads("o!", rules="a:b").copy(rule="tint")) == 5
    put("seed.rle", SEED)
    for options in (["--rules", "a:b"], ["--rule", path]):
        assert "\nE!\n@RULE Tint\n" in cli("run", "seed.rle", "-o", "-", *options)[1]
    with pytest.raises(CustomLifeException, match=r"cannot read no/Tint\.rule"):
        World(rule="no/Tint.rule")
    assert "is a rule file" in cli("run", path)[2]


def test_a_rule_file_beats_a_nickname_but_not_a_spelling():
    for name in ("Lava", "Life", "LifeHistory", "B2"):
        put(f"users/{name}.rule", tint(2, name))
    put("gollys/StarWars.rule", tint(2, "StarWars"))
    found = [Rule.parse(name).states for name in ("Lava", "Life", "LifeHistory", "B2", "StarWars")]
    assert found == [9, 2, 7, 2, 4]


def test_an_edited_rule_file_is_read_again():
    for state in (2, 3):
        put("users/Tint.rule", tint(state))
        assert tinted(loads(SEED)) == state


def test_files_that_differ_only_in_appearance_are_one_rule():
    green, red = (loads(SEED + tint(2).replace("10 200 30", rgb)) for rgb in ("0 255 0", "255 0 0"))
    assert (green.pattern() | red.pattern().shift(2, 0)).population == 2
    assert green == red != loads(SEED + tint(3))
    for world, colour in ((green, (0, 255, 0)), (red, (255, 0, 0))):
        assert colour in [each for _, each in picture(world).convert("RGB").getcolors()]


def test_a_bundled_pattern_has_the_bundled_rule():
    put("gollys/WireWorld.rule", tint(2, "WireWorld"))
    assert load("wireworld-clock").rule.states == 4


def test_a_shared_file_gives_colours_which_are_saved_too():
    put("users/Tint-1.rule", tint(2, "Tint-1").partition("@COLORS")[0])
    shared = put("users/Tint-shared.rule", "@RULE Tint-shared\n@COLORS\n1 1 2 3\n")
    saved = World(rule="Tint-1").dumps()
    shared.unlink()
    assert loads(saved).rule.colours[0] == (1, 2, 3)


@pytest.mark.parametrize("name", ["Tint", "Life", "WireWorld"])
@pytest.mark.parametrize("surface", ["", "K40*,30"])
def test_what_is_saved_stands_alone(name, surface):
    path = put("gone/own.rule", tint(7, name))
    world = loads("#C @RULE Decoy\nA!", rule=path, rules="gone", surface=surface)
    saved = {kind: world.dumps(kind) for kind in ("rle", "mc", "xml", "json")}
    pickled = pickle.dumps(world)
    path.unlink()
    path.parent.rmdir()
    for kind, text in saved.items():
        assert "\a" not in text
        assert loads(text).dumps(kind) == text
    for again in (pickle.loads(pickled), *map(loads, saved.values())):
        assert (again, again.about, again.rule, tinted(again)) == (world, world.about, name, 7)
        assert (again.rule.colours[0], again.rule.state_names[1]) == ((10, 200, 30), "fresh paint")
        assert again.copy(rule=f"{name}:T50").rule == world.rule


def test_snapshots_with_a_rule_follow_the_schemas(program):
    world = loads(SEED + tint(2))
    schema = json.loads((SCHEMAS / "snapshot.schema.json").read_text())
    jsonschema.validate(json.loads(world.dumps("json")), schema)
    world.save("own.xml")
    command = [program("xmllint"), "--noout", "--schema", SCHEMAS / "snapshot.xsd", "own.xml"]
    subprocess.run(command, check=True, timeout=60)


@pytest.mark.parametrize("saved", ["ours.rle", "ours.mc"])
def test_golly_opens_a_file_that_embeds_its_rule(program, saved):
    world = World.random(12, seed=1, rule="Langtons-Ant", size=None)
    world[5, 5] = 2
    world.save(saved)
    put("given/Langtons-Ant.rule", unwrap_rule(world.rule).definition)
    arguments = f"-q -q -a RuleLoader -s given/ -m 300 -o theirs.mc {saved}".split()
    subprocess.run([program("bgolly"), *arguments], check=True, capture_output=True, timeout=60)
    world.step(300)
    assert load("theirs.mc") == world


@pytest.mark.parametrize(
    "text",
    [
        SEED.strip() + tint(4),
        (SEED + "A comment.\n\n" + tint(4)).replace("\n", "\r\n"),
        (SEED + tint(4)).replace("\n", "\n    "),
        SEED + "\ufeff" + tint(4),
        SEED + tint(4).replace("# 1", "#MCell has no\n# 1"),
        SEED + tint(4).replace("@RULE", "@rule").replace("@TABLE", " @Table"),
        "[code]" + SEED + tint(4).partition("@COLORS")[0] + "[/code]\n",
        "#R Tint\nA!\n" + tint(4),
        "x = 1, y = 1, rule = tint A!\n" + tint(4),
        "[M2]\n#R Tint\n1 1 0 0 0\n" + tint(4),
        "#MCell 4.20\n#GOLLY Tint\n#L A\n" + tint(4),
    ],
    ids=range(11),
)
def test_a_rule_as_people_append_it(text):
    assert tinted(loads(text)) == 4


@pytest.mark.parametrize("kind", ["rle", "mc"])
def test_a_fault_in_an_embedded_rule_has_its_line(kind):
    text = loads(SEED + tint(2)).dumps(kind).replace("1,0,0,0,0,2", "1,0,0,2")
    line = text[: text.index("1,0,0,2")].count("\n") + 1
    with pytest.raises(CustomLifeException, match=f"^the text, line {line}: a transition"):
        loads(text)


def test_wireworld_is_as_defined():
    cells = np.random.default_rng(1).integers(0, 4, (60, 60))
    heads = sum(np.roll(cells == 1, (x, y), (0, 1)) for x in (-1, 0, 1) for y in (-1, 0, 1))
    expected = np.where((cells == 3) & np.isin(heads, (1, 2)), 1, np.array([0, 2, 3, 3])[cells])
    world = World.from_array(cells, rule="Wireworld", wrap=True)
    world.step()
    assert np.array_equal(world, expected)


def test_langtons_ant_is_as_defined():
    painted, (x, y), facing = set(), (0, 0), 0
    for _ in range(11_000):
        facing = (facing + (-1 if (x, y) in painted else 1)) % 4
        painted ^= {(x, y)}
        x, y = x + (0, 1, 0, -1)[facing], y + (-1, 0, 1, 0)[facing]
    world = World(rule="Langton's ant")
    world[0, 0] = 2
    world.step(11_000)
    ant = 2 + facing + 4 * ((x, y) in painted)
    assert states(world) == dict.fromkeys(painted, 1) | {(x, y): ant}


@pytest.mark.parametrize("name", ["WireWorld", "Langtons-Ant"])
def test_a_bundled_rule_has_gollys_states(name):
    if not (theirs := Path("/usr/share/golly/Rules", f"{name}.rule")).exists():
        pytest.skip("needs Golly's rules")
    cells = np.random.default_rng(1).integers(0, Rule.parse(name).states, (200, 200))
    worlds = [World.from_array(cells, rule=rule) for rule in (name, theirs)]
    for world in worlds:
        world.step()
    assert np.array_equal(*worlds)


def bare_table(state):
    """Return the body of the `@TABLE` in `tint`, as Golly's older `.table` files have it."""
    return tint(state).partition("@TABLE\n")[2].partition("@COLORS")[0]


BARE_TREE = (
    "num_states=3\nnum_neighbors=4\nnum_nodes=5\n1 0 2 2\n2 0 0 0\n3 1 1 1\n4 2 2 2\n5 3 3 3\n"
)
"""A tree under which state 1 becomes 2."""


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("Tint.table", bare_table(2)),
        ("tint.TABLE", "\ufeff" + bare_table(2).replace("\n", "\r\n")),
        ("Tint.table", "@TABLE\r\n" + bare_table(2)),
        ("Tint.table", tint(2)),
        ("Tint.tree", BARE_TREE),
    ],
    ids=range(5),
)
def test_a_bare_table_or_tree_is_found_and_saved(file, content):
    path = put(f"here/{file}", content)
    worlds = [
        load(put("here/seed.rle", SEED)),
        loads(SEED, rules="here"),
        loads(SEED, rule=str(path)),
        load(put("all.zip", zipped({"seed.rle": SEED, f"rules/{file}": content}))),
    ]
    path.unlink()
    assert [tinted(loads(world.dumps())) for world in worlds] == [2] * 4


def test_a_rule_file_comes_before_a_table_and_that_before_a_tree():
    files = {"Tint.rule": tint(4), "Tint.table": bare_table(3), "Tint.tree": BARE_TREE}
    paths = [put(f"users/{file}", content) for file, content in files.items()]
    for state, path in zip((4, 3, 2), paths, strict=True):
        assert tinted(loads(SEED)) == state
        path.unlink()


def test_a_bare_table_has_its_own_line_numbers_and_the_colours_beside_it():
    put("users/Tint.table", bare_table(2))
    put("users/Tint.colors", "gradient = 0 0 0 7 7 7\ncolor = 2 10 20 30\n")
    assert loads(SEED).rule.colours[:3] == ((0, 0, 0), (10, 20, 30), (2, 2, 2))
    put("users/Tint.table", bare_table(9))
    with pytest.raises(CustomLifeException, match=r"Tint\.table, line 5: a state must be"):
        loads(SEED)


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("LifeHistory", "LifeHistory"),
        ("LifeHistory:T9,9", "LifeHistory"),
        ("B3/S23", "Life"),
        ("B36/S23", "B36_S23"),
        ("345/2/4", "345/2/4"),
        ("JvN29", "JvN29"),
        ("WireWorld", "WireWorld"),
    ],
)
def test_an_embedded_file_with_no_table_gives_a_known_rule_its_appearance(spelling, name):
    cells = f"x = 3, y = 1, rule = {spelling}\n3A!\n"
    world = loads(f"{cells}@RULE {name}\n@COLORS\n1 250 3 4\n@NAMES\n1 ember\n")
    plain = loads(cells)
    for each in (world, pickle.loads(pickle.dumps(world)), *map(loads, map(world.dumps, KINDS))):
        assert (each.rule.colours[0], each.rule.state_names[1]) == ((250, 3, 4), "ember")
        assert each.rule.colours[1:] == plain.rule.colours[1:]
        assert each == plain
    assert "ember" not in plain.rule.state_names
    assert (250, 3, 4) in [each for _, each in picture(world).convert("RGB").getcolors()]
    world.step(2)
    plain.step(2)
    assert states(world) == states(plain)


def test_appearance_alone_makes_no_rule_and_changes_no_other():
    with pytest.raises(CustomLifeException, match="line 3: Tint has no @TABLE or @TREE"):
        loads(SEED + "@RULE Tint\n@COLORS\n1 2 3 4\n")
    other = loads("x = 1, y = 1, rule = B36/S23\no!\n@RULE Life\n@COLORS\n1 2 3 4\n")
    assert other.rule.colours == ()
    put("users/Lava.rule", "@RULE Lava\n@COLORS\n1 2 3 4\n")
    assert (Rule.parse("Lava").colours[0], str(Rule.parse("Lava"))) == ((2, 3, 4), "12345/45678/8")


def test_a_rule_file_in_utf_16_is_read(tmp_path):
    text = "@RULE Swap\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n"
    (tmp_path / "Swap.rule").write_text(text, "utf-16")
    world = lifeloom.loads("x = 1, y = 1, rule = Swap\nA!", rules=tmp_path)
    world.step()
    assert world.states().tolist() == [[0, 0, 2]]
