"""Turning what was detected into an `Outcome`, once the checker has confirmed it on the cells."""
