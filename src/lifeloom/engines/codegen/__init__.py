"""Generating the parts of a kernel that are the same for every engine."""
