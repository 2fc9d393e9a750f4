"""The search for catalysts, against a brute force that follows the manual's definitions."""

from functools import reduce
from itertools import islice
from operator import or_

import pytest
from oracle import HEXAGONAL, MOORE, SQUARE

from lifeloom import CustomLifeException, Pattern, search

BLOCK, EATER, TUB = "2o$2o!", "2o$obo$2bo$2b2o!", "bo$obo$bo!"
HERSCHEL = Pattern.load("herschel")
TURNS = [
    lambda x, y, sx=sx, sy=sy, swap=swap: (sx * y, sy * x) if swap else (sx * x, sy * y)
    for sx in (1, -1)
    for sy in (1, -1)
    for swap in (False, True)
]
RULES = {
    "B3/S23": ({3}, {2, 3}, MOORE),
    "B36/S23": ({3, 6}, {2, 3}, MOORE),
    "B36/S125": ({3, 6}, {1, 2, 5}, MOORE),
    "B3/S2H": ({3}, {2}, HEXAGONAL),
}


def cells_of(pattern):
    return [tuple(cell) for cell in pattern.cells().tolist()]


def at_origin(cells):
    left, top = map(min, zip(*cells, strict=True))
    return frozenset((x - left, y - top) for x, y in cells)


class BruteForce:
    """Tries every set of placements. A set of cells is an integer with a bit for each cell of a square."""

    def __init__(self, active, catalysts, rule, generations, recovery):
        self.born, self.stays, neighbours = RULES[rule]
        self.margin = generations + 8
        self.side = 2 * self.margin + 8
        self.neighbours = neighbours
        self.generations, self.recovery = generations, recovery
        self.cells = cells_of(active)
        self.active = self.bits(self.cells)
        turns = TURNS if neighbours == MOORE else [TURNS[i] for i in (0, 1, 6, 7)]
        self.turns = [
            turn
            for turn in turns
            if at_origin([turn(*cell) for cell in self.cells]) == at_origin(self.cells)
        ]
        shapes = {
            self.bits(at_origin([turn(*cell) for cell in cells_of(Pattern.loads(text))]))
            for text in catalysts
            for turn in TURNS
        }
        reach = range(-generations - 5, generations + 8)
        self.placements = {
            placed: self.grown(placed)
            for shape in shapes
            if self.step(shape) == shape
            for placed in (self.moved(shape, x, y) for x in reach for y in reach)
            if not self.grown(placed) & self.active
        }

    def bits(self, cells):
        return sum(1 << (y + self.margin) * self.side + x + self.margin for x, y in cells)

    def listed(self, bits):
        places = [divmod(i, self.side) for i, bit in enumerate(bin(bits)[:1:-1]) if bit == "1"]
        return [(x - self.margin, y - self.margin) for y, x in places]

    def moved(self, bits, dx, dy):
        by = dy * self.side + dx
        return bits << by if by > 0 else bits >> -by

    def grown(self, bits):
        result = 0
        for dx, dy in SQUARE:
            result |= self.moved(bits, dx, dy)
        return result

    def step(self, bits):
        ones = twos = fours = eights = 0
        for dx, dy in self.neighbours:
            carry = self.moved(bits, dx, dy)
            ones, carry = ones ^ carry, ones & carry
            twos, carry = twos ^ carry, twos & carry
            fours, eights = fours ^ carry, eights | fours & carry
        result = 0
        for count in self.born | self.stays:
            exactly = (ones if count & 1 else ~ones) & (twos if count & 2 else ~twos)
            exactly &= (fours if count & 4 else ~fours) & ~eights
            result |= exactly & (bits if count in self.stays else 0)
            result |= exactly & (~bits if count in self.born else 0)
        return result

    def run(self, placed):
        state = self.active | sum(placed)
        yield state
        for _ in range(self.generations):
            yield (state := self.step(state))

    def recovers(self, placed):
        broken = dict.fromkeys(placed, 0)
        for state in self.run(placed):
            for each in placed:
                broken[each] = 0 if state & self.placements[each] == each else broken[each] + 1
            if max(broken.values()) > self.recovery:
                return False
        return not any(broken.values())

    def touched_at(self, one, others):
        """Return the generation in which a catalyst is first touched among some others, or else 0."""
        near = self.placements[one]
        pairs = enumerate(zip(self.run({one, *others}), self.run(others), strict=True))
        return next((at for at, (a, b) in pairs if a & near != one or b & near), 0)

    def key(self, placed):
        """Return the catalysts that matter and the rest of the last generation, in one orientation."""
        *_, end = self.run(placed)
        needed = [one for one in placed if [*self.run(set(placed) - {one})][-1] != end ^ one]
        layers = self.cells, self.listed(sum(needed)), self.listed(end ^ sum(placed))
        images = []
        for turn in self.turns:
            turned = [sorted(turn(*cell) for cell in layer) for layer in layers]
            left, top = turned[0][0]
            images.append(tuple(tuple((x - left, y - top) for x, y in each) for each in turned))
        return min(images)

    def results(self, count):
        """Return every set of placements that is a result, by its cells."""
        sets = {(frozenset(), 1)}
        for _ in range(count):
            larger = set()
            for placed, since in sets:
                # Only a catalyst within two cells of the reaction can be touched.
                envelope = self.grown(reduce(or_, self.run(placed)))
                for one, near in self.placements.items():
                    if near & envelope and not near & sum(placed):
                        larger.add((placed | {one}, self.touched_at(one, placed), since))
            sets = {(placed, at) for placed, at, since in larger if at >= since}
        return {sum(placed): placed for placed, _ in sets if self.recovers(placed)}


def check_against_brute_force(text, catalysts, rule, count, generations, recovery):
    """Check that a search gives one result of each class, and return the brute force with its results."""
    active = Pattern.loads(text, rule=rule)
    brute = BruteForce(active, catalysts, rule, generations, recovery)
    expected = brute.results(count)
    still_lifes = [Pattern.loads(each) for each in catalysts]
    results = search.catalysts(active, still_lifes, count, generations, recovery=recovery)
    found = [expected[brute.bits(cells_of(each)) ^ brute.active] for each in results]
    assert sorted(map(brute.key, found)) == sorted(set(map(brute.key, expected.values())))
    return brute, expected.values()


@pytest.mark.parametrize(
    ("active", "catalysts", "rule", "count", "generations", "recovery"),
    [
        ("o$3o$obo$2bo!", [BLOCK, EATER], "B3/S23", 1, 24, 8),
        ("bo$2bo$3o!", [EATER], "B3/S23", 1, 16, 3),
        ("3o$obo$obo!", [BLOCK], "B3/S23", 2, 12, 4),
        ("b2o$2o$bo!", [BLOCK, TUB], "B36/S23", 2, 8, 8),
        ("o2bo$b3o$bobo!", ["2o$bo!", "2o$obo$b2o!"], "B3/S2H", 1, 12, 8),
    ],
)
def test_every_result_is_found_once(active, catalysts, rule, count, generations, recovery):
    _, results = check_against_brute_force(active, catalysts, rule, count, generations, recovery)
    assert results


def test_a_catalyst_that_recovers_only_with_the_help_of_another():
    brute, results = check_against_brute_force("3o$obo!", ["2o!"], "B36/S125", 2, 5, 6)
    assert any(not any(brute.recovers({one}) for one in placed) for placed in results)


@pytest.mark.parametrize("history_cells", [0, 40])
def test_a_reaction_may_outlast_its_recorded_history(monkeypatch, history_cells):
    monkeypatch.setattr("lifeloom.search.catalysis.problem._HISTORY_CELLS", history_cells)
    _, results = check_against_brute_force("3o$obo$obo!", [BLOCK], "B3/S23", 2, 12, 4)
    assert results


def test_two_blocks_make_the_queen_bee_shuttle():
    results = search.catalysts(Pattern.load("queen-bee"), ["block"], count=2, generations=60)
    shuttle = Pattern.load("queen-bee-shuttle").outcome().apgcode
    assert shuttle in [
        each.outcome().apgcode for each in results if each.after(30) == each.after(60)
    ]


def test_three_blocks_make_a_herschel_conduit():
    """The conduit turns a Herschel round in 60 generations, and leaves only a glider besides."""
    for result in search.catalysts(HERSCHEL, "block", count=3, generations=60, recovery=28):
        products = result.after(60) - (result - HERSCHEL)
        if products.population == 7 + 5 and (outputs := products.find(HERSCHEL, orientations=True)):
            assert (products - outputs[0].pattern).outcome().objects == {"xq4_153": 1}
            return
    pytest.fail("no conduit was found")


def test_a_long_search_finds_what_its_parts_find_in_one_order_on_any_threads():
    """With both catalysts, the first node has too many children for one call of the compiled loop."""

    def changing(results):
        alone = HERSCHEL.after(110)
        return {each for each in results if each.after(110) != alone | (each - HERSCHEL)}

    def found(names, **options):
        return list(search.catalysts(HERSCHEL, names, generations=110, **options))

    both = found(["block", "eater"], threads=1)
    assert changing(both) == changing(found("block") + found("eater"))
    assert len(changing(both)) == len(both) - 1 > 100
    pairs = [search.catalysts(HERSCHEL, "block", 2, 40, threads=threads) for threads in (1, 3)]
    assert list(pairs[0]) == list(pairs[1]) != []


def test_results_stay_where_a_far_active_pattern_is():
    near, far = (
        list(islice(search.catalysts(HERSCHEL.shift(x, -x), Pattern.loads(EATER).shift(x, x)), 3))
        for x in (0, 2**70)
    )
    assert [each.shift(2**70, -(2**70)) for each in near] == far != []


def test_a_reaction_that_explodes_gives_up():
    with pytest.raises(search.GaveUp, match="grew past 10,000 cells"):
        list(search.catalysts(HERSCHEL.copy(rule="B2-a34/S01234"), "block", generations=300))


def test_a_machine_without_the_memory_to_start_gives_up(monkeypatch):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr("lifeloom.search.catalysis.problem.new_batch", fail)
    with pytest.raises(search.GaveUp, match="ran out of memory"):
        list(search.catalysts(HERSCHEL, "block"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((HERSCHEL, ["block", "blinker"]), "'blinker' is not a still life in the rule B3/S23"),
        ((HERSCHEL.copy(rule="B3/S2"), [Pattern.loads(BLOCK)]), "number 1 is not a still life"),
        ((HERSCHEL, []), "at least one catalyst"),
        ((HERSCHEL, [HERSCHEL - HERSCHEL]), "no live cells"),
        ((HERSCHEL, Pattern.loads("2o40b2o$2o40b2o!")), "larger than the limit"),
        ((HERSCHEL - HERSCHEL, "block"), "no live cells"),
        ((HERSCHEL.copy(size=30), "block"), "unbounded plane"),
        ((HERSCHEL, "block", 0), "at least 1"),
        ((HERSCHEL, "block", 1, 10**6), "past the limit"),
        ((HERSCHEL | HERSCHEL.shift(10**30, 0), "block"), "needs about"),
    ],
)
def test_bad_arguments_are_refused_by_the_call(arguments, message):
    with pytest.raises(CustomLifeException, match=message):
        search.catalysts(*arguments)
