"""The engine for Larger than Life rules, which add up a large neighbourhood."""
