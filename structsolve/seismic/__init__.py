"""StructGNN-N: a graph network that stands in for nonlinear time-history analysis."""
