"""Reading and saving patterns with more than two states."""

import json
import random
import subprocess
from pathlib import Path

import jsonschema
import pytest
from oracle import drawn, live, normalised, states

import lifeloom
from lifeloom import CustomLifeException, World, load, loads
from lifeloom.model.setting import setting_of

SCHEMAS = Path(lifeloom.__file__).parent / "schemas"
SETTINGS = [
    "/2/3",
    "23/3/256",
    "LifeHistory",
    "B36/S23Super:T41,37",
    "LifeInvestigator:S40",
    "345/2/4:K40*+1,37",
    "B3/S23:T40-3,37",
    "345/2/4:T0,37",
    "B3/S23:P41,0",
    "B0235/S14",
    "W30",
]


def some_world(setting, seed=0):
    rng, world = random.Random(seed), World(rule=setting)
    for _ in range(rng.choice([300, 1500])):
        world[3 + rng.randrange(37), 2 + rng.randrange(35)] = rng.choice(
            [1, rng.randrange(world.rule.states)]
        )
    world.step(3)
    return world


@pytest.mark.parametrize("extension", ["rle", "mc", "xml", "json"])
@pytest.mark.parametrize("setting", SETTINGS)
def test_a_save_keeps_states_and_surface(setting, extension):
    for world in (World(rule=setting), some_world(setting), some_world(setting, 1)):
        text = world.dumps(extension)
        other = loads(text)
        assert (states(other), str(setting_of(other)), other.generation) == (
            states(world),
            setting,
            world.generation,
        )
        assert extension != "rle" or max(map(len, text.splitlines())) <= 70


def test_snapshots_with_states_follow_the_schemas(program):
    schema = json.loads((SCHEMAS / "snapshot.schema.json").read_text())
    for index, setting in enumerate(SETTINGS):
        jsonschema.validate(json.loads(some_world(setting).dumps("json")), schema)
        some_world(setting).save(f"{index}.xml")
    files = list(Path().glob("*.xml"))
    assert len(files) == len(SETTINGS)
    subprocess.run(
        [program("xmllint"), "--noout", "--schema", SCHEMAS / "snapshot.xsd", *files],
        check=True,
        timeout=60,
    )


@pytest.mark.parametrize("extension", ["lif", "l06", "cells", "txt"])
def test_a_format_without_states_refuses_them_unless_just_the_cells_are_wanted(extension):
    world = some_world("LifeHistory")
    with pytest.raises(CustomLifeException, match=r"states.*--cells-only"):
        world.dumps(extension)
    assert normalised(live(loads(world.dumps(extension, cells_only=True)))) == normalised(
        live(world)
    )


@pytest.mark.parametrize("extension", ["rle", "mc"])
@pytest.mark.parametrize(
    ("setting", "algorithm"),
    [
        *((setting, "Generations") for setting in SETTINGS if setting[0] in "/23"),
        *(
            (setting, "HashLife")
            for setting in ("B3/S23:T40-3,37", "B3/S23:P41,0", "B3/S23:C41,37", "W30")
        ),
    ],
)
def test_golly_reads_our_files_and_agrees(program, setting, algorithm, extension):
    world = some_world(setting)
    world.save(f"ours.{extension}")
    command = [
        program("bgolly"),
        "-a",
        algorithm,
        "-m",
        "20",
        "-i",
        "1",
        "-o",
        "theirs.mc",
        f"ours.{extension}",
    ]
    subprocess.run(command, check=True, capture_output=True, timeout=60)
    world.step(
        20 - (world.generation if extension == "mc" or load("theirs.mc").generation == 20 else 0)
    )
    assert load("theirs.mc") == world


def test_the_letters_of_states():
    world = loads("x = 0, y = 0, rule = /2/256\nbo.AX2pAyOq!")
    assert [world.state(x, 0) for x in range(9)] == [0, 1, 0, 1, 24, 25, 25, 255, 1]
    assert world.dumps().endswith("A.AX2pAyOA!\n")


def test_a_file_that_names_no_rule_has_the_states_of_the_one_given():
    assert states(loads("AB$.B!", rule="Brian's Brain")) == {(0, 0): 1, (1, 0): 2, (1, 1): 2}


def test_life_history_as_plain_life():
    world = loads("x = 5, y = 1, rule = LifeHistory\nABCDE!", rule="Life")
    assert states(world) == dict.fromkeys(drawn("*.*.*"), 1)


@pytest.mark.parametrize(
    "habit", [str, lambda text: "A title\r\n\r\n" + text.replace("\n", " \r\n")]
)
def test_mcell(habit):
    text = "#MCell 4.20\n#GAME Generations\n#RULE 345/2/60\n#SPEED 20\n#BOARD 9x6\n#WRAP 1\n"
    text += "#D A note\n#L A.B$2\n#L bA\n"
    world = loads(habit(text))
    assert (str(setting_of(world)), world.about.comments) == ("345/2/60:T9,6", ("A note",))
    assert states(world) == {(3, 2): 1, (5, 2): 2, (3, 3): 49, (4, 3): 49}
    assert (
        str(setting_of(loads("#MCell 4\n#GAME Other\n#GOLLY HighLife\n#RULE 1,0\n#L 3A")))
        == "B36/S23"
    )


def test_an_mcell_comment_may_be_wrapped():
    world = loads("#MCell 4.20\n#D A long\nnote, in\n# 3 lines\n#L 2A\n")
    assert (world.population, world.about.comments) == (2, ("A long", "note, in", "3 lines"))


HISTORY_TABLE = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2"


@pytest.mark.parametrize(
    ("table", "row", "rule", "expected"),
    [
        ("1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1", "2A", "B3/S23", [1, 1]),
        (HISTORY_TABLE, "ABCDE", "LifeHistory", [1, 2, 3, 4, 5]),
        (f"{HISTORY_TABLE},\n#RULE 0,8,8,3,3", "ABCEH", "LifeHistory", [1, 2, 5, 3, 4]),
    ],
)
def test_the_mcell_tables_that_golly_knows(table, row, rule, expected):
    world = loads(f"#MCell 4.20\n#GAME Rules table\n#RULE {table}\n#L {row}\n")
    assert (str(world.rule), world.states()[:, 2].tolist()) == (rule, expected)
