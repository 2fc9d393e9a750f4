"""The constant that the compiled loops use to hash integers."""

import numpy as np

GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
"""2^64 divided by the golden ratio. Multiplying by it spreads nearby integers over all 64 bits."""
