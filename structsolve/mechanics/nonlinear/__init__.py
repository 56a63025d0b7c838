"""Nonlinear time history of buildings. Only `engine` and the `kernel` package import numba."""

ENGINE_VERSION = 1
"""Raised whenever results change, so that no cache serves older ones."""
