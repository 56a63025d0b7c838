"""Every layer of the members' networks, trained on one joint loss. docs/frame-adam.md gives the method."""

from structsolve.frame.adam.scope import refuse_out_of_scope
from structsolve.frame.adam.solve import train_frame

__all__ = ["refuse_out_of_scope", "train_frame"]
