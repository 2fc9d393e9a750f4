"""The engine that runs the unbounded plane on tiles or on HashLife, whichever is faster."""
