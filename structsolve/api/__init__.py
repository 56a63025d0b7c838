"""The Python interface: load a file, solve it, and build its report."""
