"""The search for every strict still life of a population.

These still lifes have no box, and a SAT solver is slow to prove things about a count of cells over all the
space that they might take up. So `backtracking` grows them cell by cell, in a compiled loop, and
`enumeration` keeps those that are strict and new.
"""
