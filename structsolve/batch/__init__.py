"""Many inputs through one command, on local cores or a cluster."""
