"""Structural mechanics that the solvers share."""
