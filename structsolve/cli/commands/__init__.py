"""A module for each family of commands. Heavy imports stay inside the functions."""
