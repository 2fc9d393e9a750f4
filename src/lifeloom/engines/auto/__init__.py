"""The engine that runs the unbounded plane on tiles, HashLife or StreamLife, whichever is fastest."""
