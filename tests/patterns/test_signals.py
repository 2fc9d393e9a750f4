"""Gliders, rewinding and circuits, against a naive Life on sets of cells."""

import json
import random
import re
from collections import Counter

import numpy as np
import pytest
from oracle import MOORE, drawn, live

import lifeloom
from lifeloom import CustomLifeException, Pattern
from lifeloom.engines.tiles.engine import Tiles

load = Pattern.load
GLIDER, HERSCHEL, BLOCK, EATER = map(load, ("glider", "herschel", "block", "eater"))
NOTHING = Pattern.from_cells([])


def naive(pattern, generations):
    cells = set(live(pattern))
    for _ in range(generations):
        counts = Counter((x + dx, y + dy) for x, y in cells for dx, dy in MOORE)
        cells = {cell for cell, n in counts.items() if n == 3 or (n == 2 and cell in cells)}
    return cells


def reflector(name):
    signal = load(name).gliders()[0].pattern
    return load(name) - signal, signal


@pytest.mark.parametrize(
    ("picture", "leading", "direction", "dx", "dy"),
    [
        ("***/..*/.*.", (2, 0), "NE", 1, -1),
        ("..*/*.*/.**", (2, 2), "SE", 1, 1),
        (".*./*../***", (0, 2), "SW", -1, 1),
        ("**./*.*/*..", (0, 0), "NW", -1, -1),
    ],
)
def test_gliders_follow_the_convention_of_the_manual(picture, leading, direction, dx, dy):
    for lane, colour in ((6, "white"), (-3, "black")):
        start = Pattern.from_cells(drawn(picture)).shift(lane - leading[0], -leading[1])
        for timing in range(9):
            moved = Pattern.from_cells(naive(start, timing))
            (found,) = moved.gliders()
            assert (found.pattern, found.direction) == (moved, direction)
            assert (found.lane, found.timing, found.colour) == (lane, timing, colour)
        (far,) = start.shift(-dx * 2**80, -dy * 2**80).gliders()
        assert (far.lane, far.timing) == (lane, -(2**82))


def test_gliders_are_found_however_close_and_only_where_they_fly():
    close = GLIDER | GLIDER.rotate(2).shift(6, 4)
    assert [each.direction for each in close.gliders()] == ["SE", "NW"]
    assert (GLIDER | BLOCK.shift(3, 3)).gliders() == []
    assert GLIDER.copy(rule="Seeds").gliders() == []
    assert len(GLIDER.copy(rule="LifeHistory").after(9).gliders()) == 1
    across = GLIDER.copy(size=12, wrap=True).shift(6, 6)
    assert [each.pattern for each in across.gliders()] == [across]
    with pytest.raises(CustomLifeException, match="gliders to list"):
        load("gosper-glider-gun").after(2**50).gliders()


def test_rewinding_agrees_with_naive_life_or_says_how_far_it_can_go():
    rng, refused = random.Random(1), 0
    names = ["glider", "glider", "glider", "lwss", "hwss", "blinker", "pentadecathlon", "loafer"]
    places = [(x, y) for x in (0, 24, 48) for y in (0, 24)]
    for _ in range(12):
        pattern = NOTHING
        for name, place in zip(rng.sample(names, 4), rng.sample(places, 4), strict=True):
            ship = load(name).after(rng.randrange(4)).rotate(rng.randrange(4))
            pattern |= ship.normalized().shift(*place)
        distance = 130
        try:
            pattern.rewind(distance)
        except CustomLifeException as error:
            refused += 1
            distance = int(str(error).split()[-1])
            with pytest.raises(CustomLifeException, match="would have met"):
                pattern.rewind(distance + 1)
        assert naive(pattern.rewind(distance), distance) == set(live(pattern))
    assert 0 < refused < 12


def test_rewinding_goes_any_distance_and_still_sees_a_distant_meeting():
    pulsar = load("pulsar").shift(0, 40)
    pair = GLIDER | GLIDER.rotate(2).shift(6, 4)
    steps = 10**30
    expected = GLIDER.shift(-steps, -steps) | GLIDER.rotate(2).shift(6 + steps, 4 + steps)
    assert (pair | pulsar).rewind(4 * steps) == expected | pulsar.after(-4 * steps % 3)
    with pytest.raises(CustomLifeException, match="glider would have met the block") as refusal:
        (GLIDER | BLOCK.shift(-(10**9), -(10**9))).rewind(10**12)
    x, y = map(int, re.search(r"\((.*), (.*)\)", str(refusal.value)).groups())
    assert max(abs(x + 10**9), abs(y + 10**9)) <= 3


def test_rewinding_keeps_gliders_in_their_oscillator_and_respects_edges():
    stopped = (load("gosper-glider-gun") | EATER.shift(54, 40)).after(300)
    assert stopped.gliders()
    assert (stopped.rewind(37), stopped.rewind(37).generation) == (stopped.after(23), 263)
    torus = GLIDER.copy(size=10, wrap=True)
    assert torus.rewind(40 * 10**10 + 1) == torus.after(39)
    with pytest.raises(CustomLifeException, match="an edge"):
        GLIDER.copy(size=20).rewind(100)
    with pytest.raises(CustomLifeException, match=r"3 x 3 box at \(50, 60\)"):
        (GLIDER | load("r-pentomino").shift(50, 60)).rewind(1)
    with pytest.raises(CustomLifeException, match="aging"):
        GLIDER.copy(max_age=9).rewind(1)


@pytest.mark.parametrize(("name", "published"), [("snark", 43), ("boojum", 202)])
def test_reflectors_have_their_published_repeat_times(name, published):
    circuit, signal = reflector(name)
    response = circuit.response(signal)
    assert (response.status, response.repeat_time) == ("recovered", published)
    (output,), recovered = response.outputs, response.recovered_at
    assert output.name == "glider"
    assert set(live(output.pattern)) <= naive(circuit | signal, output.generation)
    for generation in (recovered - 1, recovered):
        expected = set(live(circuit)) | naive(output.pattern, generation - output.generation)
        assert (naive(circuit | signal, generation) == expected) == (generation == recovered)
    far = circuit.response(signal.rewind(10**12))
    assert (far.recovered_at, far.repeat_time) == (recovered + 10**12, published)


def test_an_eater_is_as_fast_as_gliders_can_follow_and_a_periodic_one_keeps_its_phase():
    eater = EATER.shift(10, 10)
    response = eater.response(GLIDER)
    assert (response.outputs, response.repeat_time) == ((), 14)
    assert naive(eater | GLIDER, response.recovered_at) == set(live(eater))
    assert naive(eater | GLIDER, response.recovered_at - 1) != set(live(eater))
    assert (eater | load("pulsar").shift(40, 0)).response(GLIDER).repeat_time == 15


def test_a_response_is_honest_about_damage_limits_and_bad_input():
    circuit, signal = reflector("snark")
    wrecked = circuit.response(signal.rewind(8).shift(1, 0))
    assert (wrecked.status, wrecked.recovered_at, wrecked.repeat_time) == ("destroyed", None, None)
    assert "stays changed" in str(wrecked)
    for limit, recovered_at in ((20, None), (200, 55)):
        cut = circuit.response(signal, max_generations=limit)
        assert (cut.status, cut.recovered_at, cut.repeat_time) == ("undecided", recovered_at, None)
    for bad, its_signal, words in [
        (circuit | signal, signal, "overlaps"),
        (circuit, NOTHING, "no live cells"),
        (load("acorn"), GLIDER.shift(50, 0), "must be still"),
        (BLOCK.copy(size=40), GLIDER, "unbounded"),
    ]:
        with pytest.raises(CustomLifeException, match=words):
            bad.response(its_signal)


def test_a_glider_that_is_sent_back_up_its_lane_leaves_no_repeat_time():
    shuttle = load("pentadecathlon")
    lanes = [GLIDER.after(t).shift(x, -20) for x in range(-30, -8) for t in range(15)]
    trials = lifeloom.outcomes([shuttle | each for each in lanes])
    signal = next(
        each
        for each, outcome in zip(lanes, trials, strict=True)
        if outcome.settled_at and outcome.objects == {"xp15_4r4z4r4": 1, "xq4_153": 1}
        if (shuttle | each).after(300).gliders()[0].direction == "NW"
    )
    response = shuttle.response(signal)
    assert (response.status, response.repeat_time) == ("recovered", None)
    assert "in the way" in response.reason


def test_a_herschel_is_an_output_and_a_ghost_is_no_part_of_the_circuit():
    # The B-heptomino leaves a block and becomes a Herschel, 20 generations later.
    heptomino = load("b-heptomino")
    later = Pattern.from_cells(naive(heptomino, 20))
    (herschel,) = later.find(HERSCHEL, orientations=True)
    circuit = BLOCK.shift(200, 200)
    response = (circuit | Pattern.from_cells([(100, 100), (101, 100)])).response(heptomino)
    assert response.status == "recovered"
    assert {each.name for each in response.outputs} == {"block", "Herschel"}
    (output,) = (each for each in response.outputs if each.name == "Herschel")
    assert (output.generation, output.pattern) == (20, herschel.pattern)
    assert "stays" in response.reason


@pytest.mark.parametrize(("place", "touched_at"), [((-22, 17), 75), ((-21, 16), 76)])
def test_a_herschel_is_an_output_only_if_it_stays_clear_for_75_generations(place, touched_at):
    heptomino, block = load("b-heptomino"), BLOCK.shift(*place)
    herschel = heptomino.after(20).find(HERSCHEL, orientations=True)[0].pattern
    clear = [
        naive(herschel | block, age) == naive(herschel, age) | live(block)
        for age in (touched_at - 1, touched_at)
    ]
    assert clear == [True, False]
    names = [each.name for each in block.response(heptomino).outputs]
    assert ("Herschel" in names) == (touched_at > 75)


def test_the_damage_to_a_circuit_leaves_out_what_its_output_herschel_would_wreck():
    # The Herschel would go on to wreck the near block, and the glider deletes the far one.
    near, far, glider = BLOCK.shift(-21, 16), BLOCK.shift(200, 200), GLIDER.shift(190, 190)
    assert naive(far | glider, 60) == set()
    response = (near | far).response(load("b-heptomino") | glider)
    assert response.status == "destroyed"
    assert response.reason.endswith("the 2 x 2 box at (200, 200)")
    assert [(each.name, each.generation) for each in response.outputs] == [("Herschel", 20)]


def test_find_takes_the_first_generations_of_an_active_needle():
    def ages(generations, phases):
        later = Pattern.from_cells(naive(HERSCHEL, generations))
        return [each.generations for each in later.find(HERSCHEL, phases=phases)]

    assert [ages(3, True), ages(15, True), ages(16, True)] == [[3], [15], []]
    assert [ages(3, 1), ages(3, 3), ages(3, 4), ages(30, 31)] == [[], [], [3], [30]]
    spark = Pattern.from_cells([(0, 0), (1, 0)])
    assert len(spark.find(spark, phases=True)) == 1
    with pytest.raises(CustomLifeException, match="phases"):
        HERSCHEL.find(HERSCHEL, phases=-1)


def test_envelope_box_places_an_envelope():
    start = HERSCHEL.shift(-7, 30)
    box = lifeloom.envelope_box(start, 12)
    placed = np.argwhere(lifeloom.envelope(start, 12))[:, ::-1] + box[:2]
    assert set(map(tuple, placed.tolist())) == set().union(*(naive(start, n) for n in range(13)))
    assert lifeloom.envelope_box(GLIDER, 5, size=(9, 7)) == (0, 0, 9, 7)


def identified(cli, tmp_path, pattern):
    pattern.save(tmp_path / "given.rle")
    return json.loads(cli("identify", tmp_path / "given.rle", "--json")[1])[0]


def test_identify_reports_a_circuit_only_for_a_glider_on_its_way_in(cli, tmp_path):
    circuit, signal = reflector("snark")
    report = identified(cli, tmp_path, circuit | signal)["circuit"]
    assert (report["input"]["direction"], report["repeat_time"]) == ("NE", 43)
    assert [each["glider"]["direction"] for each in report["outputs"]] == ["SE"]
    for other in (signal.shift(90, 0), signal | signal.rewind(60), NOTHING):
        assert identified(cli, tmp_path, circuit | other)["circuit"] is None


@pytest.mark.parametrize(
    ("name", "age"),
    [
        ("gosper-glider-gun", 4001),
        ("simkin-glider-gun", 7),
        ("double-barrelled-simkin-gun", 0),
        ("puffer-2", 50),
        ("snark", 30),
        ("acorn", 0),
        ("highlife-bomber", 5),
    ],
)
def test_identify_names_what_is_bundled(cli, tmp_path, name, age):
    (entry,) = (each for each in lifeloom.patterns() if each.name == name)
    pattern = load(name).after(age).rotate().flip("x").shift(3, 8)
    assert identified(cli, tmp_path, pattern)["name"] == entry.title


def test_identify_names_a_gun_beside_other_things_but_not_two_guns(cli, tmp_path):
    gun = load("gosper-glider-gun")
    for other, named in ((BLOCK, True), (gun, False)):
        assert identified(cli, tmp_path, gun | other.shift(0, -90))["name"] is None
        printed = cli("identify", tmp_path / "given.rle", "--objects")[1]
        assert ("Gosper glider gun" in printed) == named


def test_idle_parts_are_not_read_in_each_generation_but_still_count(monkeypatch):
    circuit, signal = reflector("snark")
    reads, blocks = [], Tiles.blocks
    monkeypatch.setattr(Tiles, "blocks", lambda *given: reads.append(1) or blocks(*given))
    assert (circuit | BLOCK.shift(-2000, -2000)).response(signal).repeat_time == 43
    assert 0 < len(reads) < 100
    leaving = circuit.response(signal).outputs[0].pattern
    struck = (circuit | BLOCK.shift(*leaving.after(4000).bounding_box[:2])).response(signal)
    assert struck.status == "destroyed"
    assert NOTHING.response(GLIDER.shift(2**80, 0)).repeat_time == 14
