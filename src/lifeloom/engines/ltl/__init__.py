"""The engine for rules that add up a large neighbourhood."""
