"""Circuits compiled to vector machine code with llvmlite, one module for each engine's layout.

Every kernel takes five 64-bit integers (addresses and counts) and returns one. Engines get it as an
address, so their own compiled loops are the same for every rule.
"""
