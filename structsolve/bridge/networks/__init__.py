"""The paper's PINN and PIKAN, which predict a bridge's mass and load from its parameters."""
