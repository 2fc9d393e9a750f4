"""A formula in conjunctive normal form, which is built many clauses at a time.

A literal is a variable's number, or minus that number for its negation. Variable 1 is always true, so
that a constant can stand wherever a literal can.
"""

from collections.abc import Iterable

import numpy as np

from lifeloom.jit import Array

TRUE, FALSE = 1, -1


class Formula:
    """Variables, and the clauses over them. Clauses may still be added after solving has begun."""

    def __init__(self) -> None:
        self.variable_count = TRUE
        self.clause_count = 0
        self.guessed_true: list[int] = []
        """The variables that a solver should try true first. It tries the others false first."""
        self._batches: list[Array] = []
        self._unbatched: dict[int, list[int]] = {1: [TRUE]}

    def variable(self) -> int:
        """Return a new variable."""
        self.variable_count += 1
        return self.variable_count

    def variables(self, mask: Array) -> Array:
        """Return an array with a new variable wherever a mask is set, and `FALSE` elsewhere."""
        literals = np.full(mask.shape, FALSE, np.int32)
        first = self.variable_count + 1
        self.variable_count += int(np.count_nonzero(mask))
        literals[mask] = np.arange(first, self.variable_count + 1)
        return literals

    def add(self, literals: Iterable[int]) -> None:
        """Require that at least one of some literals is true."""
        clause = [literal for literal in literals if literal != FALSE] or [FALSE]
        if TRUE not in clause:
            self.clause_count += 1
            self._unbatched.setdefault(len(clause), []).extend(clause)

    def add_rows(self, clauses: Array) -> None:
        """Add each row of a two-dimensional array as a clause. `FALSE` pads the shorter clauses."""
        clauses = clauses[~(clauses == TRUE).any(axis=1)].astype(np.int32, copy=False)
        self.clause_count += len(clauses)
        lengths = (clauses != FALSE).sum(axis=1)
        for length in np.flatnonzero(np.bincount(lengths)).tolist():
            if length == 0:
                self.add([])
            else:
                rows = clauses[lengths == length]
                self._batches.append(rows[rows != FALSE].reshape(-1, length))

    def add_each(self, *literals: Array | int) -> None:
        """Add a clause for each position in some arrays, of the literals that they have there."""
        self.add_rows(np.stack(np.broadcast_arrays(*literals), axis=-1).reshape(-1, len(literals)))

    def batches(self, start: int) -> list[Array]:
        """Return the batches from an index on. A batch is an array with a row for each clause."""
        for length, literals in self._unbatched.items():
            self._batches.append(np.array(literals, np.int32).reshape(-1, length))
        self._unbatched.clear()
        return self._batches[start:]
