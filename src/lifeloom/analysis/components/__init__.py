"""Splitting cells into components that cannot affect each other, and naming the objects in them."""
