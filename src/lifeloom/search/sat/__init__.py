"""Searches that a SAT solver does: for predecessors, completions, and oscillators and ships in a box.

Each cell of a `Region`, in each generation, is a variable of a `Formula`. `encoding` adds the clauses that
make each generation follow from the one before. `Solver` runs CaDiCaL in other processes, and `solutions`
asks it for one solution after another. Each solution is stepped, as a check, before it is given out.
"""
