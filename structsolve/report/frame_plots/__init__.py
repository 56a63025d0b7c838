"""Pictures of a plane frame and of its results, as PNG files. docs/frame-pictures.md lists them."""

from structsolve.model.frame_digest import FrameDigest
from structsolve.model.structure import Structure
from structsolve.report.frame_plots.model import model_picture
from structsolve.report.frame_plots.plan import Plan, ResultPlan

__all__ = ["frame_pictures", "input_pictures", "model_picture"]


def input_pictures(structure: Structure) -> dict[str, bytes]:
    """Return the pictures that need no solution, the model and its loads, by file name."""
    return Plan(structure).files()


def frame_pictures(digest: FrameDigest) -> dict[str, bytes]:
    """Return every picture of a solved frame, by file name."""
    return ResultPlan(digest).files()
