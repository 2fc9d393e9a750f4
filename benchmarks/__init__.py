"""Benchmarks, most of which time lifeloom and another program in the same run. `make bench` runs them all."""
