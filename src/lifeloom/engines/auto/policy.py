"""The policy for moving between tiles and HashLife: a pure function of the work that each has reported.

HashLife takes several times as long as tiles over whatever is new to it, and almost no time over the rest.
The tile engine measures its *novelty*: the fraction of sampled tiles that it had not seen before. Novelty
tells when a pattern has become regular, what HashLife would take to learn it, and what that would save.

That is only a forecast, so a *trial* of HashLife runs on *credit*. HashLife's work is charged to the
credit, and its progress earns the work that tiles would have needed. When the credit is gone the cells go
back to tiles, and the next trial must promise twice as much. Two *blind* trials need no forecast, and get
only a small share of the work: one at the start of a long run, and one now and then in case the pattern
repeats too slowly to be noticed.

The unit of work is one step of one tile under Life.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

SMALL_SHARE = 0.04
"""A blind trial, which has no forecast, may cost this fraction of the work that tiles would do."""
LARGE_SHARE = 0.25
"""A trial with a forecast may exceed the forecast by this fraction of the work that tiles would do."""
LEARNING_FACTOR = 2.5
"""HashLife takes this many times as much work as tiles over whatever is new."""
LEARNING_GENERATIONS = 400
"""HashLife is expected to have learnt a regular pattern after this many generations."""
LEEWAY = 4
"""A trial may take this many times the forecast work to learn a pattern."""
COST_PER_NOVELTY = 1.4
"""HashLife's lasting cost, relative to tiles, is estimated as this number times the present novelty.
The factor is small because a low novelty soon falls further."""
SMALL_LEAF_WORK = 8
"""If HashLife has small leaves, most new tiles have known leaves. A new tile then counts for no more than
this much work, however costly the rule is to step, and that puts a cap on novelty."""
STARTUP_WORK = 12_000
"""The work of starting HashLife."""
SWITCH_WORK_PER_TILE = 13
"""The work of moving the cells of one tile to the other engine."""
CALL_WORK = 1700
"""The fixed work of each call to HashLife."""
CALL_GENERATIONS = 3
"""Each call to HashLife also costs as much as this many generations on tiles."""
WORK_PER_DOUBLING = 3000
"""The most work that HashLife needs for each doubling of a step, if the pattern is small and regular."""
SOUP_CELLS_PER_TILE = 128
"""A pattern with this many cells in each tile is taken to be a fresh soup."""
CHAOTIC_NOVELTY = 0.6
"""A pattern is chaotic if HashLife makes more than this many new leaves for each new node.
The ratio is 0.8 in a fresh soup, and at most 0.46 in engineered patterns."""
MIN_SAMPLED_TILES = 8
"""Novelty is estimated only from a sample of at least this many tiles."""
FUTURE_PER_PAST = 2
"""A caller who has stepped before is expected to go on for this many times the generations so far."""
MIN_INTERVAL = 48
"""Tiles step at least this many generations between two reviews of the choice of engine."""
MIN_INTERVAL_WORK = 3000
"""Tiles aim to do at least this much work between two reviews of the choice of engine."""
MAX_INTERVAL_BEYOND_AGE = 256
"""An interval is at most this much longer than the run so far, because a young pattern may grow fast."""
ENDLESS = 2**200
"""Counts of generations are capped at this number, which is as good as endless and still fits a float."""


class Request(NamedTuple):
    """The generations that the caller has asked for, and what is known of the caller's earlier requests."""

    generations: int
    """The generations that remain of this call."""
    age: int
    """The generations stepped since the cells last moved to another engine."""
    call_length: int = 0
    """The length of this call in generations, or 0 if it is the caller's first."""

    @property
    def expected(self) -> int:
        """The generations that the caller is likely to want, in this call and later calls."""
        later = FUTURE_PER_PAST * self.age if self.call_length else 0
        return min(self.generations + later, ENDLESS)


class TileStats(NamedTuple):
    """What the tile engine did in the interval between two reviews of the choice of engine."""

    generations: int
    work: float
    sampled: int
    """The number of tiles that were sampled."""
    new: int
    """The number of sampled tiles that had not been seen before."""


class HashLifeStats(NamedTuple):
    """What HashLife did in one slice of its work."""

    work: float
    novelty: float
    """The number of new leaves for each new node."""
    done: float
    """The fraction of the request that is done, in this slice and earlier slices."""


@dataclass(frozen=True)
class CostModel:
    """The measurements and the credit on which the choice of engine depends."""

    cost: float
    """The work of one generation on tiles."""
    max_novelty: float = 1
    """The cap on the novelty that tiles report."""
    cost_growth: float = 0
    """The amount by which `cost` grows in each generation."""
    is_measured: bool = False
    """Whether `cost` was measured on tiles. A rise above a mere guess is no sign of growth."""
    novelty: float = 1
    """The fraction of sampled tiles that were new in the last interval."""
    novel_work: float = 0
    """The work that tiles have done on what was new to them."""
    spent: float = 0
    """All the work so far, on both engines."""
    lost: float = 0
    """The work that was put into trials that failed."""
    learning_credit: float = 0
    """The part of a trial's credit that is for learning. The rest of the credit lasts for only one call."""
    credit: float = 0
    """The work that HashLife may still do beyond what it earns."""
    horizon: int = 0
    """The generations for which `cost` is still assumed to grow."""
    request_work: float = 0
    """HashLife's work on the present request."""

    def work_on_tiles(self, generations: int) -> float:
        """Return the work that tiles would need for the next `generations`."""
        generations = min(generations, ENDLESS)
        return generations * (self.cost + self.cost_growth * generations / 2)

    # On tiles

    def review_interval(self, request: Request) -> int:
        """Return the generations that tiles are to step before the choice of engine is reviewed."""
        if not self.cost:
            # All the tiles are asleep, so any number of generations takes no time.
            return max(request.generations, request.age)
        worthwhile = int(max(MIN_INTERVAL_WORK, self.spent / 2) / self.cost)
        return max(min(worthwhile, request.age + MAX_INTERVAL_BEYOND_AGE), MIN_INTERVAL)

    def after_tiles(self, last: TileStats) -> Self:
        """Return the model, updated with what tiles did in the last interval."""
        generations = min(last.generations, ENDLESS)
        cost = last.work / generations
        spent = self.spent + last.work
        novelty = last.new / last.sampled if last.sampled >= MIN_SAMPLED_TILES else self.novelty
        novelty = min(novelty, self.max_novelty)
        # Only a pattern that is regular can be expected to go on growing.
        regular = self.is_measured and COST_PER_NOVELTY * novelty < 1
        cost_growth = max(cost - self.cost, 0) / generations if regular else 0
        novel_work = self.novel_work + novelty * last.work
        return replace(
            self,
            cost=cost,
            cost_growth=cost_growth,
            is_measured=True,
            novelty=novelty,
            novel_work=novel_work,
            spent=spent,
        )

    def first_trial(self, request: Request, tiles: int, population: int) -> Self | None:
        """Return the model for a blind trial before tiles have stepped at all, or None if none is due."""
        share = SMALL_SHARE * self.work_on_tiles(request.generations)
        credit = min(share, WORK_PER_DOUBLING * request.generations.bit_length())
        learning = _switching_work(tiles) + LEARNING_FACTOR * LEARNING_GENERATIONS * self.cost
        is_soup = population >= SOUP_CELLS_PER_TILE * tiles
        return self._with_credit(credit) if credit > learning and not is_soup else None

    def trial(self, request: Request, tiles: int) -> Self | None:
        """Return the model for a trial that starts after an interval on tiles, or None if none is due."""
        work = self.work_on_tiles(request.expected)
        calls = request.expected / (request.call_length or ENDLESS)
        learning = _switching_work(tiles) + LEARNING_FACTOR * min(
            self.novel_work, LEARNING_GENERATIONS * self.cost
        )
        call_work = calls * (CALL_WORK + CALL_GENERATIONS * self.cost)
        saving = work * (1 - COST_PER_NOVELTY * self.novelty) - call_work
        if saving > learning + 2 * self.lost:
            return self.forecast_trial(request, max(LEEWAY * learning, self.lost))
        blind = SMALL_SHARE * min(self.spent, work - calls * CALL_WORK) - self.lost
        return self._with_credit(blind) if blind > max(learning, self.lost) else None

    def forecast_trial(self, request: Request, learning: float = STARTUP_WORK) -> Self:
        """Return the model for a trial that is expected to succeed after `learning` work."""
        credit = learning + LARGE_SHARE * self.work_on_tiles(request.generations)
        return replace(self._with_credit(learning), credit=credit, horizon=request.expected)

    def _with_credit(self, credit: float) -> Self:
        return replace(self, learning_credit=credit, credit=credit, request_work=0)

    # On HashLife

    def after_hashlife(self, request: Request, last: HashLifeStats) -> tuple[Self, bool]:
        """Return the model after a slice of HashLife, and whether HashLife is losing to tiles."""
        # A chaotic pattern is charged more, so that it gets no more than a blind trial would.
        charge = last.work * (LARGE_SHARE / SMALL_SHARE if last.novelty > CHAOTIC_NOVELTY else 1)
        spent = self.spent + last.work
        request_work = self.request_work + last.work
        credit = self.credit - charge
        earned = last.done * self.work_on_tiles(request.generations)
        if last.done < 1:
            # Tiles would have to make the whole step, however much of it is done here.
            losing = credit + earned < 0 and request_work * (1 - last.done) > earned
            return replace(self, spent=spent, request_work=request_work, credit=credit), losing
        # Neither old gains nor the credit for a past leap may pay for a long time of losses.
        credit = min(credit + earned, self.learning_credit + LARGE_SHARE * spent)
        rising = min(request.generations, self.horizon)
        cost = self.cost + self.cost_growth * rising
        horizon = self.horizon - rising
        model = replace(
            self, cost=cost, horizon=horizon, spent=spent, request_work=0, credit=credit
        )
        return model, credit < 0

    def after_growth(self, tiles: int, cost: float) -> Self:
        """Return the model for a pattern that has grown in a leap, and may now cost more on tiles."""
        return replace(self, cost=max(self.cost, cost), credit=tiles * SWITCH_WORK_PER_TILE)

    def after_failed_trial(self) -> Self:
        """Return the model after a trial has failed."""
        return replace(
            self,
            lost=self.lost + max(self.learning_credit, self.request_work),
            novelty=1,
            cost_growth=0,
            horizon=0,
        )


def _switching_work(tiles: int) -> float:
    """Return the work of starting HashLife with the cells of this many tiles."""
    return STARTUP_WORK + SWITCH_WORK_PER_TILE * tiles
