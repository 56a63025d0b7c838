"""Frames, seismic response and spaghetti bridges by physics-informed networks."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each public name loads its module on first use, so that no program pays for a solver it does not run.
_EXPORTS = {
    "InputError": "model.errors",
    "NoAnswerError": "model.errors",
    "Motion": "model.motion",
    "Scaling": "model.motion",
    "RecordOptions": "inputs.records",
    "read_motion": "inputs.records",
    "load_shakings": "api.records",
    "generate_motion": "mechanics.ground.generator",
    "intensity_measures": "mechanics.ground.intensity",
    "response_spectrum": "mechanics.ground.spectrum",
    "extract_truss": "api.photo",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'structsolve' has no attribute {name!r}")
    return getattr(import_module(f"structsolve.{_EXPORTS[name]}"), name)
