"""The engine for chaotic patterns on the unbounded plane, which steps only the tiles that change."""
