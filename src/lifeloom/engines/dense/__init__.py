"""The engines for finite worlds and tubes, which step every cell."""
