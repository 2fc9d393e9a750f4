"""`Quadtree`: a set of cells in which each distinct square is stored once, as HashLife needs.

`nodes` describes the layout of a node. `store` owns the arrays of nodes, which `pages` allocates and
`garbage_collection` compacts. `tree` has the class, `traversal` has its compiled loops, and `rebuilding`
moves, rotates and combines whole trees.
"""

from lifeloom.cells.quadtree.tree import CENTRE_Y, Quadtree

__all__ = ["CENTRE_Y", "Quadtree"]
