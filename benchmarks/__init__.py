"""lifeloom's speed, as ratios beside its peers in one run. `make bench` runs them all."""
