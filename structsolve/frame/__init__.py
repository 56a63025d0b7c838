"""Plane frames by coupled physics-informed networks."""
