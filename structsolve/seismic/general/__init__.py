"""One model for many buildings (paper, section 5.4)."""
