"""Results as CSV, JSON, PNG and HTML."""
