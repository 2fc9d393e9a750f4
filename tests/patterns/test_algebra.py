"""The algebra of patterns, against Python's sets and dicts."""

import operator
import pickle
import random

import numpy as np
import pytest
from oracle import (
    GLIDER,
    LIFE,
    Automaton,
    Oracle,
    box_of,
    copied_cell,
    live,
    scattered,
    states,
    two_states,
)

import lifeloom
from lifeloom import CustomLifeException, Pattern, World

FAR = 2**70
TURNS = {
    "rotate": (lambda pattern: pattern.rotate(), lambda x, y: (-y, x)),
    "half": (lambda pattern: pattern.rotate(2), lambda x, y: (-x, -y)),
    "back": (lambda pattern: pattern.rotate(-1), lambda x, y: (y, -x)),
    "flip x": (lambda pattern: pattern.flip("x"), lambda x, y: (-x, y)),
    "flip y": (lambda pattern: pattern.flip("y"), lambda x, y: (x, -y)),
}
OPERATORS = [operator.or_, operator.and_, operator.xor, operator.sub]
SURFACES = [
    "T12,9",
    "T12+5,9",
    "T12,9-2",
    "K12*,9",
    "K12*+1,9",
    "K12,9*",
    "C12,9",
    "S9",
    "T12,0",
    "T0,9",
]


def of(cells, rule="/2/9"):
    """The pattern with the states of a dict."""
    world = World(rule=rule)
    for cell, state in cells.items():
        world[cell] = state
    return world.pattern()


def some_states(rng, far=False):
    """With a `far` cell, the pattern can only be a tree."""
    width, height = rng.randint(1, 70), rng.randint(1, 70)
    cells = scattered(rng, width, height, 0.3, rng.randint(-50, 20), rng.randint(-50, 20))
    found = {cell: rng.randint(1, 8) for cell in cells}
    return found | ({(FAR + rng.randint(0, 1), -FAR // 3): 5} if far else {})


def same(pattern, cells):
    return (
        pattern == of(cells)
        and hash(pattern) == hash(of(cells))
        and pattern.bounding_box == box_of(cells)
    )


@pytest.mark.parametrize("far", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_moves_turns_and_crops(seed, far):
    rng = random.Random(seed)
    cells = some_states(rng, far)
    pattern = of(cells)
    for dx, dy in [
        (0, 0),
        (32, -64),
        (rng.randint(-99, 99), 0),
        (3 * FAR + 5, rng.randint(-99, 99)),
    ]:
        assert same(pattern.shift(dx, dy), {(x + dx, y + dy): s for (x, y), s in cells.items()})
    for turn, image in TURNS.values():
        assert same(turn(pattern), {image(*cell): state for cell, state in cells.items()})
    for left, top, width, height in [(-7, -20, 31, 45), (-9, -FAR, 2 * FAR, FAR + 3), (5, 5, 0, 9)]:
        inside = {
            (x, y): state
            for (x, y), state in cells.items()
            if left <= x < left + width and top <= y < top + height
        }
        assert same(pattern.crop((left, top, width, height)), inside)
    assert states(pattern.crop((-99, -99, 300, 300))) == {
        c: s for c, s in cells.items() if c[0] < 999
    }


@pytest.mark.parametrize("far", [(False, False), (True, False), (True, True)])
@pytest.mark.parametrize("seed", range(3))
def test_set_operations_keep_the_left_state(seed, far):
    rng = random.Random(seed)
    a, b = (some_states(rng, each) for each in far)
    left, right = of(a), of({(x - 5, y - 7): state for (x, y), state in b.items()}).shift(5, 7)
    for operation in OPERATORS:
        assert same(operation(left, right), {c: (b | a)[c] for c in operation(set(a), set(b))})


def test_patterns_too_far_apart_for_one_grid_combine():
    glider = Pattern.from_cells(GLIDER)
    for distance in (2**45, 2**61, 2**63, FAR):
        pair = glider | glider.shift(distance, -distance)
        assert (pair.population, pair.bounding_box) == (
            10,
            (0, -distance, distance + 3, distance + 3),
        )
        assert pair - glider == glider.shift(distance, -distance) != glider
        assert (pair & glider) == glider


SPANS = [(-100, 5), (3, 0), (1, 1), (FAR, 2), (0, 2**80), (-(2**80), 2**80), (1, 2**61)]


@pytest.mark.parametrize("across", SPANS)
def test_a_box_of_any_huge_thin_or_empty_shape_is_cropped_and_cleared(across):
    corners = [(0, 0), (FAR, 0), (FAR, FAR), (0, -FAR)]
    cells = {(x + dx, y + dy) for x, y in GLIDER for dx, dy in corners}
    pattern = Pattern.from_cells(GLIDER)
    for corner in corners:
        pattern |= Pattern.from_cells(GLIDER).shift(*corner)
    for down in SPANS:
        (left, width), (top, height) = across, down
        box = left, top, width, height
        inside = {(x, y) for x, y in cells if 0 <= x - left < width and 0 <= y - top < height}
        cleared = World(pattern)
        cleared.clear(box)
        parts = [(pattern.crop(box), inside), (World(pattern).crop(box), inside)]
        for part, expected in [*parts, (cleared, cells - inside)]:
            assert part.population == len(expected)
            assert all(part[cell] for cell in expected)


def test_a_huge_box_beside_a_glider_stream_is_empty():
    stream = Pattern.load("gosper-glider-gun").after(30 * 2**70)
    assert not stream.crop((-100, 0, 5, 2**80))
    with pytest.raises(CustomLifeException, match="limit"):
        stream.to_array((0, 0, 0, 2**80))


def test_equality_is_of_rule_surface_states_and_place():
    glider = Pattern.load("glider")
    assert glider.after(4).shift(-1, -1) == glider == Pattern.from_cells(live(glider))
    others = [
        glider.shift(1, 0),
        glider.copy(rule="HighLife"),
        glider.copy(size=9),
        glider.after(1),
    ]
    assert len({glider, glider.rotate(4), *others}) == 5
    assert of({(0, 0): 1}) != of({(0, 0): 2})
    assert Pattern.load("block", max_age=9).after(1) != Pattern.load("block", max_age=9)
    assert pickle.loads(pickle.dumps(glider)) == glider != "glider"
    with pytest.raises(AttributeError):
        glider.generation = 4


def test_small_patterns_have_hashes_of_their_own():
    corners = [(0, 0), (9, 9)]
    patterns = [Pattern.from_cells([*corners, (x, y)]) for x in range(1, 9) for y in range(1, 9)]
    assert len(set(map(hash, patterns))) == len(patterns)


@pytest.mark.parametrize(
    ("rule", "count"), [("B3/S23", 8), ("B2/S34H", 12), ("/2/9", 8), ("W30", 1)]
)
def test_canonical_is_the_same_for_the_rule_s_own_orientations(rule, count):
    cells = scattered(random.Random(1), 7, 7)
    pattern = Pattern.from_cells(cells, rule=rule).shift(-40, 3)
    images = {pattern.turned(symmetry).shift(5, 6) for symmetry in pattern.rule.symmetries}
    (canonical,) = {image.canonical() for image in images}
    assert len(images) == count
    assert canonical in {image.normalized() for image in images}
    assert canonical.bounding_box[:2] == (0, 0)
    assert (pattern.rotate().canonical() == canonical) == (count == 8)


def test_canonical_of_a_tree():
    tree = of(some_states(random.Random(2), far=True))
    assert tree.rotate().canonical() == tree.flip("x").canonical()


@pytest.mark.parametrize("suffix", SURFACES)
def test_a_shift_follows_joined_edges(suffix):
    source = copied_cell(suffix)
    cells = scattered(random.Random(3), 7, 7, left=1, top=1)
    edges = {(0, 4), (4, 0), (8 if suffix == "S9" else 11, 3), (3, 8)}
    pattern = Pattern.from_cells(cells | edges, surface=suffix)
    for dx, dy in [(1, 0), (-1, 0), (0, 1), (0, -1)]:
        assert live(pattern.shift(dx, dy)) == {source(x + dx, y + dy) for x, y in cells | edges}


def test_long_shifts_on_a_torus_and_refused_ones():
    torus = Pattern.from_cells(GLIDER, size=(7, 5), wrap=True)
    assert live(torus.shift(FAR, -13)) == {((x + FAR) % 7, (y - 13) % 5) for x, y in GLIDER}
    with pytest.raises(lifeloom.NegativeCoordinateException):
        torus.copy(wrap=False).shift(-1, 0)
    with pytest.raises(CustomLifeException, match="two cells in one place"):
        Pattern.from_cells([(0, 0), (1, 1)], surface="C5,5").shift(-1, -1)


@pytest.mark.parametrize("suffix", ["P12,9", "T12+5,9", "T12,9-2", "K12*,9", "C12,9", "T12,0"])
def test_a_world_turns_in_place_and_runs_as_it_did(suffix):
    pattern = Pattern.from_cells(scattered(random.Random(4), 12, 9), surface=suffix)
    for turn, _ in TURNS.values():
        turned = turn(pattern)
        later = Automaton(states(turned), two_states(LIFE), str(turned.surface)).step(2)
        assert states(turn(pattern.after(2))) == later.states
    assert pattern.rotate().size == pattern.size[::-1]
    assert pattern.rotate().canonical() == pattern.canonical()


def test_after_and_the_way_to_and_from_worlds():
    cells = scattered(random.Random(5), 12, 12)
    pattern = Pattern.from_cells(cells)
    world = World(pattern)
    world.step(9)
    assert live(pattern.after(9)) == Oracle.of(cells).step(9).cells == live(world.pattern())
    assert (pattern.generation, pattern.after(9).generation, live(pattern)) == (0, 9, cells)
    assert Pattern.loads(pattern.after(9).dumps()) == world.pattern()
    assert str(world.pattern()) == str(world)
    assert world.pattern()[next(iter(live(world)))]


def test_a_gun_beyond_listing_can_be_edited():
    gun = Pattern.load("gosper-glider-gun")
    world = World(gun)
    world.step(FAR)
    whole, (_, _, width, height) = world.pattern(), world.bounding_box
    near, far = (-9, -9, FAR // 8, FAR), (FAR // 8 - 9, -9, width, height + 9)
    assert world.crop(near).population + world.crop(far).population == whole.population
    assert 0 < world.crop(near).population < whole.population
    world.clear(far)
    assert world.pattern() == whole.crop(near)
    world.paste(whole.crop(far).shift(0, 1), 0, -1)
    assert world.pattern() == whole
    world.step(30)
    assert world.population == whole.population + 5
    assert whole.rotate().flip("y").flip("x").rotate() == whole


def test_boxes_of_cells_and_ages():
    world = World.from_cells([(0, 1), (1, 1), (2, 1)], max_age=9)
    world.step()
    expected = [[0, 0, 1, 0], [0, 0, 2, 0], [0, 0, 1, 0], [0, 0, 0, 0]]
    for each in (world, world.pattern()):
        assert each.ages((-1, 0, 4, 4)).tolist() == expected
        assert np.array_equal(each.to_array((-1, 0, 4, 4)), np.array(expected) > 0)
    assert Pattern.load("block").ages().tolist() == [[1, 1], [1, 1]]


def test_pictures_take_patterns():
    pattern = Pattern.load("glider")
    assert lifeloom.picture(pattern) == lifeloom.picture(World(pattern))
    frames = [list(lifeloom.animate(each, 4).frames()) for each in (pattern, World(pattern))]
    assert frames[0] == frames[1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda glider: glider | glider.copy(rule="HighLife"), "B36/S23"),
        (lambda glider: glider.flip("z"), "flip takes"),
        (lambda glider: glider.rotate(0.5), "quarter_turns"),
        (lambda glider: glider.shift(1.5, 0), "dx"),
        (lambda glider: glider.after(-1), "at least 0"),
        (lambda glider: glider.crop((1, 2)), "a region is"),
        (lambda glider: glider.find("block"), "Pattern.load"),
        (lambda glider: glider.find(glider - glider), "no live cells"),
        (lambda glider: glider.copy(size=5) | glider.shift(9, 9), "outside"),
        (lambda glider: glider.turned(((2, 0), (0, 1))), "symmetry"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(CustomLifeException, match=message):
        call(Pattern.load("glider"))


@pytest.mark.parametrize("size", [None, 20, 21, (22, 20)])
def test_canonical_and_centring_keep_triangles_the_way_up_that_they_are(size):
    cells = [(5, 0), (3, 1), (5, 1), (6, 1), (5, 2), (6, 2)]
    plain = Pattern.from_cells(cells, rule="R1,C2,S3-4,B4-5,NL")
    spinner = plain.copy(size=size)
    assert spinner.outcome().period == spinner.canonical().copy(size=None).outcome().period == 6
    assert spinner.shift(3, -1).canonical() == spinner.canonical()
    assert plain.flip("x").copy(size=size).canonical() == spinner.canonical()
    assert spinner.shift(1, 0).canonical() != spinner.canonical()


def test_a_pattern_is_true_if_it_has_cells():
    block = Pattern.load("block", rule="HighLife")
    assert block & block.shift(1, 1)
    assert not block & block.shift(2, 2)
    assert World(block - block).rule == "HighLife"


def test_what_is_not_quite_a_pattern_or_a_symmetry():
    glider = Pattern.load("glider")
    assert (
        glider.turned([[0, -1], [1, 0]])
        == glider.turned(np.array([[0, -1], [1, 0]]))
        == glider.rotate()
    )
    assert glider.after(1e3) == glider.shift(250, 250)
    with pytest.raises(CustomLifeException, match="no symmetry"):
        glider.turned([[0, 2], [1]])
    with pytest.raises(CustomLifeException, match=r"Pattern\.loads"):
        Pattern("bo$2bo$3o!")
    grid = lifeloom.Grid(5, [(1, 1), (2, 1), (3, 1)])
    assert lifeloom.outcomes([grid]) == [grid.world.outcome()]
