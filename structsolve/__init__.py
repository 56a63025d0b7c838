"""Frames, seismic response and spaghetti bridges by physics-informed networks."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each public name loads its module on first use, so that no program pays for a solver it does not run.
_EXPORTS = {
    "InputError": "model.errors",
    "NoAnswerError": "model.errors",
    "load_frame": "api.frame",
    "solve_frame": "api.frame",
    "identify": "api.identify",
    "Motion": "model.motion",
    "Scaling": "model.motion",
    "RecordOptions": "inputs.records",
    "read_motion": "inputs.records",
    "load_shakings": "api.records",
    "generate_motion": "mechanics.ground.generator",
    "intensity_measures": "mechanics.ground.intensity",
    "response_spectrum": "mechanics.ground.spectrum",
    "incremental_dynamic_analysis": "api.ida",
    "extract_truss": "api.photo",
    "load_building": "inputs.building_file",
    "natural_modes": "mechanics.nonlinear.linear",
    "simulate": "api.simulate",
    "pushover": "api.building",
    "storey_peaks": "model.building_response",
    "predict_seismic": "api.surrogate_prediction",
    "train_surrogate": "api.surrogate_training",
    "evaluate_surrogate": "api.surrogate_training",
    "load_surrogate": "seismic.library",
    "train_general": "api.general_training",
    "predict_bridge": "api.bridge",
    "optimize_bridge": "api.bridge_design",
    "train_bridge_model": "api.bridge_training",
    "read_bridge": "inputs.bridge_file",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'structsolve' has no attribute {name!r}")
    return getattr(import_module(f"structsolve.{_EXPORTS[name]}"), name)
