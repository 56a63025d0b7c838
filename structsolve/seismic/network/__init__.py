"""The networks: HGIN, Mechformer, the hysteretic core, and the two architectures made of them."""
