"""Many worlds of one size at once, from an array and into one.

A `Stack` is sorted into groups that can share a kernel, and each group is cut into batches. A `Batch`
puts one world in each bit of a vector, so a cell's neighbours are simply other vectors: there are no
shifts, and no width is wasted. With the 18 bits of a B/S rule as further inputs, one kernel runs a
different rule in every bit. Worlds that are too few, too large or no circuit's go one by one instead.
"""

from lifeloom.stacks.finite_outcomes import outcomes_of
from lifeloom.stacks.runs import evolve, populations
from lifeloom.stacks.stack import StackOptions

__all__ = ["StackOptions", "evolve", "outcomes_of", "populations"]
