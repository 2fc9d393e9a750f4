"""The row-by-row search for spaceships, against brute force and a naive search."""

import errno
import random
import signal
import tracemalloc
from itertools import islice, product

import numpy as np
import oracle
import pytest

from lifeloom import CustomLifeException, Pattern
from lifeloom.search import GaveUp, budget, spaceships
from lifeloom.search.rows import breadth_first, running, slices

MIRRORED = "D2|"


def cells_of(pattern):
    return frozenset(map(tuple, np.asarray(pattern.cells()).tolist()))


def step(cells, rule):
    near = {(x + dx, y + dy) for x, y in cells for dx, dy in oracle.SQUARE}
    return frozenset(
        (x, y)
        for x, y in near
        if rule({(dx, dy) for dx, dy in oracle.SQUARE if (x + dx, y + dy) in cells})
    )


def at_origin(cells):
    left, top = min(x for x, _ in cells), min(y for _, y in cells)
    return frozenset((x - left, y - top) for x, y in cells)


def phases_of_ship(cells, rule, period, dy, width):
    """Return the generations of a ship that solves a problem, or None for any other pattern."""
    phases = [cells]
    for _ in range(period):
        phases.append(step(phases[-1], rule))
        if not phases[-1] or not all(0 <= x < width for x, _ in phases[-1]):
            return None
    if phases.pop() != {(x, y + dy) for x, y in cells}:
        return None
    return phases if len(set(map(at_origin, phases))) == period else None


def random_rule(generator, symmetric):
    """Return the 512 results of a rule without B0, and with few births from a single cell."""
    density = generator.uniform(0.2, 0.5)
    results = [
        int(generator.random() < (0.05 if square.bit_count() == 1 else density))
        for square in range(512)
    ]
    results[0] = 0
    if symmetric:
        mirrors = [n & 0o222 | (n & 0o111) << 2 | (n & 0o444) >> 2 for n in range(512)]
        results = [results[min(square, mirrors[square])] for square in range(512)]
    return results


def brute_force_ships(results, period, dy, width, mirrored, height):
    """Return the cells of every ship that has a generation of at most `height` rows, by stepping them all."""
    columns = (width + 1) // 2 if mirrored else width
    numbers = np.arange(1, 2 ** (columns * height))
    boxes = (numbers[:, None] >> np.arange(columns * height) & 1).reshape(-1, height, columns)
    if mirrored:
        boxes = np.concatenate([boxes[:, :, ::-1], boxes[:, :, width % 2 :]], axis=2)
    margin = period + 1
    worlds = starts = np.pad(boxes.astype(np.int16), [(0, 0), (margin, margin), (2, 2)])
    table = np.array(results, np.int16)
    for _ in range(period):
        squares = sum(
            np.roll(worlds, (-down, -right), (1, 2)) << (8 - index)
            for index, (right, down) in enumerate(oracle.SQUARE)
        )
        worlds = table[squares]
        fits = ~worlds[:, :, [1, -2]].any(axis=(1, 2))
        worlds, starts = worlds[fits], starts[fits]
    moved = starts[(worlds == np.roll(starts, dy, 1)).all(axis=(1, 2))]
    return [frozenset((x - 2, y) for y, x in np.argwhere(each).tolist()) for each in moved]


@pytest.fixture
def small_slices(monkeypatch):
    """Make tiny searches use depth-first rounds, stop in mid-search, and prune their trees."""
    monkeypatch.setattr(breadth_first, "SMALLEST_FULL_QUEUE", 2)
    monkeypatch.setattr(breadth_first, "LARGEST_UNPRUNED_TREE", 1000)
    monkeypatch.setattr(breadth_first, "WORK_PER_CALL", 40)


@pytest.fixture
def unverified(monkeypatch):
    """Skip lifeloom's stepping of results, which would compile each random rule. The tests step them."""
    monkeypatch.setattr("lifeloom.search.rows.problem.Problem.is_solved_by", lambda *_: True)


@pytest.mark.usefixtures("small_slices", "unverified")
@pytest.mark.parametrize(
    ("period", "distance"), [(1, 1), (2, 1), (2, 2), (3, 1), (3, 2), (3, 3), (4, 1), (4, 2)]
)
def test_no_ship_that_brute_force_finds_is_missed(period, distance):
    generator = random.Random(period * 10 + distance)
    with_ships = without_ships = 0
    while with_ships < (1 if period > 2 else 4) or not without_ships:
        width, mirrored = generator.choice(
            [(2, False), (3, False), (3, True), (4, True), (5, True)]
        )
        symmetric = mirrored or generator.random() < 0.5
        results = random_rule(generator, symmetric)
        name, rule = oracle.mapped(results)
        dy = generator.choice([distance, -distance])
        problem = rule, period, dy, width
        expected = brute_force_ships(results, period, dy, width, mirrored, 3)
        expected = [phases for cells in expected if (phases := phases_of_ship(cells, *problem))]
        if not expected and without_ships >= 5:
            continue
        search = spaceships(
            period, (0, dy), width, symmetry=MIRRORED if mirrored else "C1", rule=name, threads=1
        )
        found = [phases_of_ship(cells_of(ship), *problem) for ship in islice(search, 100)]
        assert all(found), name
        if len(found) < 100:
            if symmetric:
                found += [[{(width - 1 - x, y) for x, y in c} for c in ship] for ship in found]
            shapes = {at_origin(cells) for ship in found for cells in ship}
            assert all(at_origin(phases[0]) in shapes for phases in expected), name
        with_ships += bool(expected)
        without_ships += not expected


def naive_ship_exists(results, period, distance, width):
    """Search the graph of states for a mirrored ship that moves up, with no look-ahead and no tables."""
    columns = (width + 1) // 2
    halves = np.arange(2**columns)[:, None] >> np.arange(columns) & 1
    rows = np.pad(np.concatenate([halves[:, ::-1], halves[:, width % 2 :]], 1), [(0, 0), (2, 2)])
    triples = rows[:, :-2] * 4 + rows[:, 1:-1] * 2 + rows[:, 2:]
    table = np.array(results)
    start = (0,) * (2 * period)
    seen, pending = {start}, [start]
    while pending:
        state = pending.pop()
        stepped = table[triples[state[0]] * 64 + triples[state[period]] * 8 + triples]
        for row in np.flatnonzero((stepped == rows[state[period + distance], 1:-1]).all(axis=1)):
            following = (*state[1:], int(row))
            if following == start != state:
                return True
            if following not in seen:
                seen.add(following)
                pending.append(following)
    return False


@pytest.mark.usefixtures("small_slices", "unverified")
@pytest.mark.parametrize(
    ("period", "distance", "width"), [(2, 1, 8), (3, 1, 6), (3, 2, 7), (2, 1, 15)]
)
def test_a_ship_of_any_length_is_found_exactly_when_a_naive_search_finds_one(
    period, distance, width
):
    generator = random.Random(width)
    outcomes = []
    while len(outcomes) < 8 or len(set(outcomes)) < 2:
        results = random_rule(generator, symmetric=True)
        name, rule = oracle.mapped(results)
        search = spaceships(period, (0, -distance), width, symmetry=MIRRORED, rule=name, threads=1)
        ship = next(search, None)
        assert (ship is not None) == naive_ship_exists(results, period, distance, width), name
        assert ship is None or phases_of_ship(cells_of(ship), rule, period, -distance, width)
        outcomes.append(ship is None)


@pytest.mark.parametrize(
    ("period", "dy", "width", "symmetry", "exists"),
    [
        (4, 2, 4, "C1", False),
        (4, -2, 5, "C1", True),
        (3, 1, 10, MIRRORED, False),
        (3, 1, 12, MIRRORED, True),
        (4, 1, 11, MIRRORED, False),
        (4, -1, 13, MIRRORED, True),
        (5, 2, 15, MIRRORED, True),
        (2, 2, 5, "C1", False),
        (1, 3, 5, "C1", False),
    ],
)
def test_the_narrowest_ships_of_life(period, dy, width, symmetry, exists):
    ship = next(spaceships(period, (0, dy), width, symmetry=symmetry, threads=2, seed=1), None)
    assert (ship is not None) == exists
    if exists:
        assert phases_of_ship(cells_of(ship), oracle.LIFE, period, dy, width)
        assert symmetry == "C1" or cells_of(ship) == {(width - 1 - x, y) for x, y in cells_of(ship)}


def test_no_ship_comes_twice_in_any_phase_or_reflection():
    ships = list(islice(spaceships(4, (0, 2), 8), 30))
    assert len(ships) > 1
    forms = [{each.after(generation).canonical() for generation in range(4)} for each in ships]
    assert all(not a & b for index, a in enumerate(forms) for b in forms[:index])
    assert Pattern.load("lwss").canonical() in forms[0]


def test_ships_that_share_their_rear_are_all_given():
    wanted = {Pattern.load(name).outcome().apgcode for name in ("lwss", "mwss", "hwss")}
    for ship in islice(spaceships(4, (0, 2), 7, threads=1), 300):
        wanted.discard(ship.outcome().apgcode)
        if not wanted:
            break
    assert not wanted


def test_a_rule_file_gives_the_ships_of_its_table(tmp_path):
    # A cell copies its northern neighbour, so everything moves down and nothing moves up.
    path = tmp_path / "Rain.rule"
    path.write_text(
        "@RULE Rain\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n"
        + "".join(f"{c},{n},{e},{s},{w},{n}\n" for c, n, e, s, w in product("01", repeat=5))
    )
    rule = Pattern.loads("o!", rule="Rain", rules=[tmp_path]).rule
    assert next(spaceships(1, (0, 1), 2, rule=rule)).population == 1
    assert not list(spaceships(1, (0, -1), 2, rule=rule))


def test_a_ship_at_the_speed_of_light():
    ship = next(spaceships(1, (0, 1), 4, rule="B2/S"))
    assert phases_of_ship(cells_of(ship), oracle.RULES["B2/S"], 1, 1, 4)


def test_progress_gets_ever_longer_partial_results_that_obey_the_rule(monkeypatch):
    monkeypatch.setattr(budget, "REPORT_SECONDS", 0)
    statuses = []
    assert not list(spaceships(5, (0, -1), 11, symmetry=MIRRORED, progress=statuses.append))
    heights = [each.partial.bounding_box[3] for each in statuses if each.partial]
    assert heights[-1] > max(8, heights[0])
    partial = statuses[-1].partial
    front = (0, -5, 11, heights[-1] - 2)
    assert partial.after(5).crop(front) == partial.shift(0, -1).crop(front)
    assert "the longest partial result" in statuses[-1].message


@pytest.mark.usefixtures("unverified")
def test_a_search_stays_within_its_memory_and_gives_up_when_that_is_too_little():
    memory = 4_400_000
    arguments = {"symmetry": MIRRORED, "memory": memory, "threads": 1}
    assert not list(spaceships(6, (0, 1), 10, **arguments))
    tracemalloc.start()
    try:
        with pytest.raises(GaveUp, match="memory"):
            list(spaceships(3, (0, 1), 12, rule="B34/S34", **arguments))
        assert tracemalloc.get_traced_memory()[1] < memory
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"displacement": (1, 1)}, "along y"),
        ({"displacement": (0, 0)}, "has to move"),
        ({"displacement": 1}, "pair"),
        ({"period": 0}, "period"),
        ({"width": 13}, "up to 12"),
        ({"width": 2.5}, "whole number"),
        ({"symmetry": "C2"}, "symmetry"),
        ({"rule": "B2/S34H", "symmetry": MIRRORED}, "not symmetric"),
        ({"rule": "345/2/4"}, "two-state"),
        ({"rule": "B03/S23"}, "B0"),
        ({"width": 12, "memory": 10**7}, "memory"),
        ({"timeout": float("nan")}, "timeout"),
        ({"progress": True}, "progress"),
        ({"thread": 1}, "unknown option"),
        ({"rule": "B3/S23:T8,8"}, "unbounded plane"),
        ({"height": 5, "checkpoint": "unused"}, "without a height"),
    ],
)
def test_bad_arguments_are_refused_at_the_call(change, message):
    with pytest.raises(CustomLifeException, match=message):
        spaceships(**{"period": 4, "displacement": (0, 2), "width": 5, **change})


class Stop(Exception):
    """A test's `progress` raises this to stop a search."""


def stop_after(reports):
    countdown = iter(range(reports))

    def progress(_):
        if next(countdown, None) is None:
            raise Stop

    return progress


def test_a_search_that_is_stopped_again_and_again_still_finds_its_ship(tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "REPORT_SECONDS", 0)
    monkeypatch.setattr(slices, "SLICE_SECONDS", 0)
    monkeypatch.setattr(breadth_first, "WORK_PER_CALL", 500)
    problem = {"period": 3, "displacement": (0, 1), "width": 12, "symmetry": MIRRORED}
    stops, ship = 0, None
    while ship is None:
        try:
            search = spaceships(**problem, checkpoint=tmp_path / "c3", progress=stop_after(20))
            ship = next(search)
        except Stop:
            stops += 1
    assert stops > 3
    assert phases_of_ship(cells_of(ship), oracle.LIFE, 3, 1, 12)


def test_the_checkpoint_that_a_kill_leaves_at_any_slice_can_be_resumed(tmp_path, monkeypatch):
    monkeypatch.setattr(breadth_first, "SMALLEST_FULL_QUEUE", 8)
    monkeypatch.setattr(budget, "REPORT_SECONDS", 0)
    monkeypatch.setattr(running, "SAVE_SECONDS", 0)
    monkeypatch.setattr(running, "SAVE_SHARE", float("inf"))
    path, saved = tmp_path / "lwss", []

    def keep_checkpoint(_):
        if path.exists():
            saved.append(path.read_bytes())

    search = spaceships(4, (0, 2), 5, checkpoint=path, progress=keep_checkpoint, threads=1)
    ships = list(islice(search, 2))
    monkeypatch.undo()
    assert ships
    assert len(set(saved)) > 20
    for content in [*saved[::3], saved[-1]]:
        path.write_bytes(content)
        resumed = islice(spaceships(4, (0, 2), 5, checkpoint=path, threads=1), 2)
        assert [each.canonical() for each in resumed] == [each.canonical() for each in ships]


def test_ctrl_c_saves_the_search(tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "REPORT_SECONDS", 0)

    def press_ctrl_c(status):
        if status.partial:
            signal.raise_signal(signal.SIGINT)

    path = tmp_path / "lwss"
    with pytest.raises(KeyboardInterrupt):
        list(spaceships(4, (0, 2), 5, checkpoint=path, progress=press_ctrl_c))
    assert path.exists()
    assert next(spaceships(4, (0, 2), 5, checkpoint=path))


def test_the_first_ship_is_saved_before_it_is_given(tmp_path, monkeypatch):
    ship = next(spaceships(4, (0, 2), 5, checkpoint=tmp_path / "lwss"))
    monkeypatch.setattr(breadth_first.RowSearch, "slices", lambda _: iter(()))
    assert list(spaceships(4, (0, 2), 5, checkpoint=tmp_path / "lwss")) == [ship]


def test_a_checkpoint_of_another_problem_is_refused_and_kept(tmp_path):
    path = tmp_path / "lwss"
    problem = {"period": 4, "displacement": (0, 2), "width": 5, "checkpoint": path}
    next(spaceships(**problem))
    content = path.read_bytes()
    changes = {"period": 6, "displacement": (0, -2), "width": 6, "symmetry": MIRRORED}
    for name, value in {**changes, "rule": "HighLife"}.items():
        with pytest.raises(CustomLifeException, match=f"a search with the {name}"):
            spaceships(**{**problem, name: value})
    assert path.read_bytes() == content


def test_a_damaged_checkpoint_is_refused_or_gives_the_same_ships(tmp_path):
    path = tmp_path / "lwss"
    ship = next(spaceships(4, (0, 2), 5, checkpoint=path))
    content = path.read_bytes()
    for damaged in [b"", b"x = 3, y = 1\n3o!", content[:-30]]:
        path.write_bytes(damaged)
        with pytest.raises(CustomLifeException, match="damaged"):
            spaceships(4, (0, 2), 5, checkpoint=path)
    refusals = 0
    for index, bit in product(range(0, len(content), 31), [1, 128]):
        path.write_bytes(content[:index] + bytes([content[index] ^ bit]) + content[index + 1 :])
        try:
            assert next(spaceships(4, (0, 2), 5, checkpoint=path)) == ship
        except CustomLifeException as error:
            assert "damaged" in str(error)
            refusals += 1
    assert refusals > 50


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (MemoryError(), "ran out of memory to read"),
        (PermissionError(errno.EACCES, "Permission denied"), "cannot read .*: Permission denied"),
    ],
)
def test_a_checkpoint_that_cannot_be_read_now_is_not_called_damaged(monkeypatch, error, message):
    def fail(*_, **__):
        raise error

    next(spaceships(4, (0, 2), 5, checkpoint="lwss"))
    monkeypatch.setattr(np, "load", fail)
    with pytest.raises(CustomLifeException, match=message):
        spaceships(4, (0, 2), 5, checkpoint="lwss")
