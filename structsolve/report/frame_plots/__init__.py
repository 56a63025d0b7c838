"""Pictures of a plane frame and of its results, as PNG files. docs/frame-pictures.md lists them."""

from structsolve.report.frame_plots.model import model_picture

__all__ = ["model_picture"]
