"""Small buildings and a short ground motion for the engine's tests."""

from pathlib import Path

import numpy as np
import yaml

from structsolve.inputs.building_file import load_building

CONFIGS = Path(__file__).parents[2] / "configs"
COLUMN = {"shape": "rectangle", "b": 0.55, "h": 0.55, "bars": {"ratio": 0.02, "cover": 0.05}}
BEAM = {
    "shape": "rectangle",
    "b": 0.3,
    "h": 0.6,
    "bars": {"top": "18 cm2", "bottom": "12 cm2", "cover": 0.05},
}


def document(storeys, *, sections=None, grid=None, hardening=0.01, density="2400 kg/m3", **others):
    """Return a building of one bay, 6 m by 5 m, in m and kN."""
    concrete = {"type": "concrete", "fc": "30 MPa", "density": density}
    steel = {"type": "steel", "fy": "400 MPa", "E": "200 GPa", "hardening": hardening, "density": density}
    return {
        "units": {"length": "m", "force": "kN"},
        "materials": {"concrete": concrete, "steel": steel},
        "sections": {"column": COLUMN, "beam": BEAM, **(sections or {})},
        "grid": grid or {"x": [0, 6], "y": [0, 5]},
        "storeys": storeys,
        **others,
    }


def storey(**changes):
    return {"height": 3.6, "columns": "column", "beams": "beam", "slab": 0.15, "load": "3 kPa", **changes}


def written(folder, content, name="building.yaml"):
    path = Path(folder, name)
    path.write_text(yaml.safe_dump(content, sort_keys=False))
    return path


def loaded(folder, content):
    return load_building(written(folder, content))


def shaking(peak, seconds=4.0, dt=0.01):
    """Return (steps, 2) accelerations that sweep through the examples' periods; `peak` is in m/s²."""
    time = np.arange(round(seconds / dt) + 1) * dt
    envelope = np.sin(np.pi * time / seconds)
    along_x = np.sin(2 * np.pi * (0.6 * time + 0.15 * time**2)) + 0.4 * np.sin(23 * time)
    along_y = 0.7 * np.sin(2 * np.pi * (2.2 * time - 0.2 * time**2))
    return peak / 1.4 * envelope[:, None] * np.column_stack([along_x, along_y])


def misfit(values, reference):
    return np.linalg.norm(values - reference) / np.linalg.norm(reference)
