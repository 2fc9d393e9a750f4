"""Code generation that the kernels of all engines share."""
