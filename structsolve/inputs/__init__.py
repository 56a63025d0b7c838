"""Readers that turn users' files into the common model."""
