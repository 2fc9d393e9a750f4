"""Searches for patterns."""
