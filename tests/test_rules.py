import base64
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import mapped

from lifeloom import CustomLifeException, Rule, World
from lifeloom.rules import LifeLike
from lifeloom.rules.public import unwrap_rule


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        *(
            (text, "B3/S23")
            for text in [
                "b3/s23",
                "23/3",
                "s23/b3",
                "B3S23",
                "B3_S23",
                "Life",
                " B3 / S32 ",
                "Conway's Game of Life",
                "conway\u2019s life",
                "The Game of Life",
                "B3/23",
                "3/S23",
                "23/B3",
                "23/3/2",
                "B3/S23/2",
                "S23/B3/C2",
                "B3S23/G2",
                "B3_S23_2",
                "g2b3s23",
            ]
        ),
        *(
            (text, "345/2/4")
            for text in [
                "B2/S345/4",
                "s345/b2/4",
                "B2/S345/C4",
                "g4b2s345",
                "B2_S345_4",
                "Star Wars",
            ]
        ),
        ("brians brain", "/2/3"),
        ("B2/C3", "/2/3"),
        ("B2/S23/4H", "23/2/4H"),
        ("B2cekin/S12/5", "12/2-a/5"),
        ("b3/s23history", "LifeHistory"),
        ("HighLifeSuper", "B36/S23Super"),
        ("b2/s34hinvestigator", "B2/S34HInvestigator"),
        ("B/S01234VHistory", "B/S01234VHistory"),
        ("w30", "W30"),
        ("highlife", "B36/S23"),
        ("Day and Night", "B3678/S34678"),
        ("/2", "B2/S"),
        ("B/S", "B/S"),
        ("B/S012345678", "B/S012345678"),
        ("tlife", "B3/S2-i34q"),
        ("B2cekin/S12", "B2-a/S12"),
        ("B3aceijknqry/S23", "B3/S23"),
        ("b2/s013v", "B2/S013V"),
        ("34/2H", "B2/S34H"),
        ("Live Free or Die", "B2/S0"),
        ("B2", "B2/S"),
        ("b2-a/", "B2-a/S"),
        ("B2H", "B2/SH"),
        ("S23", "B/S23"),
        ("B3/2", "B3/S2"),
        ("/2/2", "B2/S"),
        ("B2/C2", "B2/S"),
        ("34/2/2H", "B2/S34H"),
    ],
)
def test_spellings(text, canonical):
    assert str(Rule.parse(text)) == canonical


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("B9/S23", "0 to 8"),
        ("B5/S2V", "0 to 4"),
        ("B2z/S", "2z"),
        ("/2/1", "2 to 256 states"),
        ("B2/S/C257", "2 to 256 states"),
        ("B02/S/3", "cannot have B0"),
        ("B03/S23History", "full square survives"),
        ("W31", "even"),
        ("W256", "254"),
        ("W30History", "unknown rule"),
        ("MAPAAD//", "unknown rule"),
        ("23", "unknown rule"),
        ("B3/S23:K10*,10*", "one twisted side"),
        ("B3/S23:K10*,10+1", "twisted side of a Klein bottle"),
        ("B3/S23:C10,0", "cross-surface cannot have an endless side"),
        ("B3/S23:S10,11", "must be equal"),
        ("B3/S23:T10+1,10+1", "one side of a torus"),
        ("B3/S23:T0,10+1", "shifted torus cannot have an endless side"),
        ("B3/S23:Q5", "write it like"),
        ("", "unknown rule"),
        (23, "text"),
    ],
)
def test_refusals_name_their_cause(text, cause):
    with pytest.raises(CustomLifeException, match=cause):
        World(rule=text)


@pytest.mark.parametrize("ending", ["", "==", "/2", "==/2"])
@pytest.mark.parametrize("cells", ["N W C E S", "NW N W C E S SE", "NW N NE W C E SW S SE"])
def test_a_map_is_indexed_by_the_cells_that_its_length_gives(cells, ending):
    cells, compass = cells.split(), ["SE", "S", "SW", "E", "C", "W", "NE", "N", "NW"]
    if len(cells) == 7 and "/" not in ending:  # Golly's two-state algorithms have their own order
        cells = ["S", "SE", "W", "C", "E", "NW", "N"]
    for place, cell in enumerate(reversed(cells)):  # the rule that copies this cell
        outputs = "".join(str(index >> place & 1) for index in range(2 ** len(cells)))
        data = base64.b64encode(int(outputs, 2).to_bytes(len(outputs) // 8)).decode().rstrip("=")
        whole, _ = mapped([index >> compass.index(cell) & 1 for index in range(512)])
        assert Rule.parse(f"MAP{data}{ending}") == Rule.parse(whole)


@given(st.integers(0, 2**512 - 1))
def test_any_table_has_a_spelling(table):
    assert unwrap_rule(Rule.parse(str(LifeLike(table)))).table == table


def test_the_letters_of_a_count_share_out_its_neighbourhoods():
    for count, letters in enumerate(
        ["ce", "cekain", "cekainyqjr", "cekainyqjrtwz", "cekainyqjr", "cekain", "ce"], 1
    ):
        assert (
            sum(unwrap_rule(Rule.parse(f"B{count}{letter}/S")).table for letter in letters)
            == unwrap_rule(Rule.parse(f"B{count}/S")).table
        )


@pytest.mark.parametrize("seed", range(6))
def test_a_circuit_gives_all_512_outputs(seed):
    rng = random.Random(seed)
    by_count = [rng.randrange(2) for _ in range(18)]
    totalistic = [
        by_count[(index & ~16).bit_count() + 9 * (index >> 4 & 1)] for index in range(512)
    ]
    outputs = totalistic if seed % 2 else [rng.randrange(2) for _ in range(512)]
    cells = [
        (3 * index + bit % 3, bit // 3)
        for index in range(512)
        for bit in range(9)
        if index & 256 >> bit
    ]
    world = World.from_cells(cells, size=(3 * 512, 3), rule=mapped(outputs)[0])
    world.step()
    assert world.to_array()[1, 1::3].tolist() == outputs


@pytest.mark.parametrize(
    ("suffix", "canonical", "size"),
    [
        ("t30", "T30,30", (30, 30)),
        ("T0,68", "T0,68", (None, 68)),
        ("P9,0", "P9,0", (9, None)),
        ("T30-37,20", "T30-7,20", (30, 20)),
        ("T30,20+20", "T30,20", (30, 20)),
        ("K30,20", "K30,20*", (30, 20)),
        ("K30*-3,20", "K30*+1,20", (30, 20)),
        ("K31*+1,20", "K31*,20", (31, 20)),
        ("S12,12", "S12", (12, 12)),
        ("T0,0", "", None),
    ],
)
def test_surfaces(suffix, canonical, size):
    world = World(rule=f"Life:{suffix}")
    assert (str(world.surface), world.size) == (canonical, size)
    assert world.wrap == (canonical in ("T30,30", "T30,20"))
    assert world.copy().surface == World(surface=canonical).surface == world.surface


def test_every_named_rule_is_known():
    assert len(Rule.well_known()) > 30
    assert all(Rule.parse(name.upper()) == text for name, text in Rule.well_known().items())


def test_a_hexagonal_map_under_a_family_s_word_keeps_the_usual_order():
    copies_north_west = "MAP" + base64.b64encode(bytes(8) + b"\xff" * 8).decode().rstrip("=")
    for word, cell in [("", [0, -1]), ("History", [1, 1]), ("/3", [1, 1])]:
        world = World.from_cells([(0, 0)], rule=copies_north_west + word)
        saved = Rule.parse(str(world.rule))
        world.step()
        assert ([*cell, 1] in world.states().tolist(), saved) == (True, world.rule)


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("r5b34t45s34t58", "R5,C0,M1,S34..58,B34..45,NM"),
        ("G4R2B7T8S5T11", "R2,C4,M1,S5..11,B7..8,NM"),
    ],
)
def test_catagolue_s_names_of_larger_than_life(name, rule):
    assert str(Rule.parse(name)) == rule
