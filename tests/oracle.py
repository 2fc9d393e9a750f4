"""Life, written as plainly as possible and with nothing from lifeloom. Every engine must equal it."""

import base64
from dataclasses import dataclass

SQUARE = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]
MOORE = [place for place in SQUARE if place != (0, 0)]
VON_NEUMANN = [(0, -1), (-1, 0), (1, 0), (0, 1)]
HEXAGONAL = [place for place in MOORE if place not in ((1, -1), (-1, 1))]


def counting(born, stays, neighbours=MOORE):
    """A rule is a function from the set of live places around a cell to its next state."""
    return lambda live: len(live.intersection(neighbours)) in (stays if (0, 0) in live else born)


def just_friends(live):
    """B2-a/S12: born from two neighbours, unless those touch each other along an edge."""
    around = sorted(live - {(0, 0)})
    if (0, 0) in live:
        return len(around) in (1, 2)
    return len(around) == 2 and sum(abs(a - b) for a, b in zip(*around, strict=True)) != 1


def mapped(outputs):
    """The spelling of 512 outputs, and their rule."""
    packed = int("".join(map(str, outputs)), 2).to_bytes(64)
    return "MAP" + base64.b64encode(packed).decode()[:86], lambda live: outputs[
        sum(256 >> SQUARE.index(place) for place in live)
    ]


RULES = {
    "B3/S23": counting({3}, {2, 3}),
    "B36/S23": counting({3, 6}, {2, 3}),
    "B2/S": counting({2}, set()),
    "B3678/S34678": counting({3, 6, 7, 8}, {3, 4, 6, 7, 8}),
    "B1/S1V": counting({1}, {1}, VON_NEUMANN),
    "B2/S34H": counting({2}, {3, 4}, HEXAGONAL),
    "B2-a/S12": just_friends,
}
LIFE = RULES["B3/S23"]


@dataclass
class Oracle:
    """A dict from each live cell to its age."""

    ages: dict
    rule: object = LIFE
    size: tuple | None = None
    wrap: bool = False
    max_age: int | None = None

    @classmethod
    def of(cls, cells, **settings):
        return cls(dict.fromkeys(cells, 1), **settings)

    @property
    def cells(self):
        return set(self.ages)

    def step(self, generations=1):
        for _ in range(generations):
            around = {}
            if self.size and self.rule(set()):
                around = {(x, y): set() for x in range(self.size[0]) for y in range(self.size[1])}
            for x, y in self.ages:
                for dx, dy in SQUARE:
                    cell = (
                        ((x - dx) % self.size[0], (y - dy) % self.size[1])
                        if self.wrap
                        else (x - dx, y - dy)
                    )
                    around.setdefault(cell, set()).add((dx, dy))
            self.ages = {
                cell: self.ages.get(cell, 0) + 1 if self.max_age else 1
                for cell, live in around.items()
                if self.rule(live)
                and self._inside(*cell)
                and self.ages.get(cell, 0) != self.max_age
            }
        return self

    def _inside(self, x, y):
        return not self.size or (0 <= x < self.size[0] and 0 <= y < self.size[1])


def live(world):
    """A world's cells as a set."""
    return set(map(tuple, world.cells().tolist()))


def ages(world):
    return {cell: world.age(*cell) for cell in live(world)}


def drawn(picture, left=0, top=0):
    """The stars of a picture whose rows are joined by `/`."""
    return {
        (left + x, top + y)
        for y, row in enumerate(picture.split("/"))
        for x, letter in enumerate(row)
        if letter == "*"
    }


def box_of(cells):
    if not cells:
        return None
    xs, ys = zip(*cells, strict=True)
    return min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1


def normalised(cells):
    left, top, _, _ = box_of(cells) or (0, 0, 0, 0)
    return {(x - left, y - top) for x, y in cells}


def scattered(rng, width, height, density=0.4, left=0, top=0):
    """Random cells, from a `random.Random`."""
    return {
        (left + x, top + y) for y in range(height) for x in range(width) if rng.random() < density
    }


GLIDER = drawn(".*./..*/***")
