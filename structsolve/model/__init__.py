"""The common model in SI units, the results that solvers return, and errors."""
