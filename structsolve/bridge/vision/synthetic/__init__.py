"""Simulated pictures of trusses with exact labels, for training and benchmarks."""
