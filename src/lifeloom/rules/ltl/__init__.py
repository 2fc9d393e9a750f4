"""Larger than Life and HROT: rules that add up the cells of a large neighbourhood."""
