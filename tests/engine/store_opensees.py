"""Small cases for both engines. Run this to store OpenSees's answers again:

python -m tests.engine.store_opensees
"""

import tempfile
from pathlib import Path

import numpy as np

from structsolve.inputs.building_file import load_building
from tests.engine.building_files import CONFIGS, document, loaded, shaking, storey

STORED = Path(__file__).with_name("opensees_results.npz")
KEPT = slice(None, None, 4)  # of the samples


def oddities():
    """Return a building with the parts that the examples lack."""
    sections = {
        "round": {"shape": "circle", "d": 0.5, "bars": {"ratio": 0.02}},
        "tee": {
            "shape": "tee",
            "h": 0.5,
            "b": 0.9,
            "tf": 0.12,
            "tw": 0.3,
            "bars": {"top": "12 cm2", "bottom": "9 cm2"},
        },
        "box": {"shape": "box", "b": 0.2, "h": 0.3, "t": 0.012},
        "strut": {"shape": "tube", "d": 0.1, "t": 0.004},
        "wall": {"thickness": 0.2, "bars": {"ratio": 0.005}},
    }
    corner = [{"between": pair, "section": "wall"} for pair in (["A1", "A2"], ["A1", "B1"])]
    lower = storey(columns="round", beams="tee", walls=corner)
    chevron = {"between": ["B2", "B3"], "section": "strut", "pattern": "chevron"}
    restrained = {"between": ["A3", "B3"], "section": "strut", "buckling": "restrained"}
    turned = {"section": "box", "at": ["A3", "B3"], "angle": 30, "ends": ["hinge", "rigid"]}
    upper = storey(columns=["box", turned], beams="IPE 400", braces=[chevron, restrained])
    return document(
        [lower, upper],
        sections=sections,
        grid={"x": [0, 2, 8], "y": [0, 3]},
        nodes={"foot": [11, 5, 0], "knee": [9.5, 3.5, 2]},
        members={
            "raker": {"nodes": ["foot", "knee"], "section": "box"},
            "head": {"nodes": ["knee", "B3@1"], "section": "box"},
        },
        supports={"foot": "pinned", "A3": "pinned"},
    )


def case(name):
    """Return a structure, and ground accelerations that take it well past yield."""
    if name == "oddities":
        with tempfile.TemporaryDirectory() as folder:
            return loaded(folder, oddities()), shaking(18.0, 3.0)
    return load_building(CONFIGS / f"{name}.yaml"), shaking(8.0, 3.0)


CASES = ("office4", "frame_wall6", "braced5", "oddities")

if __name__ == "__main__":
    from structsolve.mechanics.nonlinear.opensees import OpenSeesEngine, Settings

    arrays = {}
    for name in CASES:
        structure, ground = case(name)
        engine = OpenSeesEngine(structure, Settings(tolerance=0.01, element_tolerance=1e-6))
        response = engine.integrate(ground, 0.01, joints=True, substeps=1)
        assert response.status == "finished", name
        arrays[f"{name}/floors"] = response.floors[KEPT]
        arrays[f"{name}/accelerations"] = response.absolute_accelerations[KEPT]
        arrays[f"{name}/joints"] = response.joints()[::100]
    np.savez_compressed(STORED, **{key: array.astype(np.float32) for key, array in arrays.items()})
