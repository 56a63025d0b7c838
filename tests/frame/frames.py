"""Frames for the tests, written as Python data in N and m."""

import csv
import json
from pathlib import Path

import numpy as np

from structsolve.frame.solve import solve_structure
from structsolve.inputs.document import parse_document
from structsolve.inputs.frame_file import read_frame

E, AREA, INERTIA, DENSITY = 2e11, 5e-3, 4e-5, 8000.0
EI, MASS = E * INERTIA, DENSITY * AREA
CONFIGS = Path(__file__).parents[2] / "configs"


def frame(nodes, members, supports, **rest):
    """Return a frame file's content. A member named AB runs from A to B unless it says otherwise."""
    steel = {"E": E, "nu": 0.25, "density": f"{DENSITY} kg/m3", "alpha": 1e-5}
    return {
        "units": {"length": "m", "force": "N"},
        "materials": {"steel": steel},
        "sections": {"plain": {"A": AREA, "I": INERTIA, "shear_area": AREA / 3, "depth": 0.2}},
        "nodes": nodes,
        "members": {name: {"nodes": list(name), "section": "plain"} | own for name, own in members.items()},
        "supports": supports,
    } | rest


def beam(length, supports, member=None, **rest):
    return frame({"A": [0, 0], "B": [length, 0]}, {"AB": member or {}}, supports, **rest)


def structure(content):
    return read_frame(parse_document(json.dumps(content).encode(), "test.yaml"))


def solved(content, solver="pinn"):
    return solve_structure(structure(content), solver)


def saved(content, name="case.yaml"):
    Path(name).write_text(json.dumps(content, indent=1))
    return name


def table(path):
    """Return a CSV file's rows, by heading without the unit, with numbers as floats."""

    def typed(name, cell):
        try:
            return cell if name in ("case", "node", "member") else float(cell or "nan")
        except ValueError:
            return cell

    with open(path, newline="", encoding="utf-8") as file:
        rows = [{name.split(" [")[0]: cell for name, cell in row.items()} for row in csv.DictReader(file)]
    return [{name: typed(name, cell) for name, cell in row.items()} for row in rows]


def random_frame(seed):
    """Return a stable two-bay frame with a bit of everything, loaded in member axes or at nodes."""
    random = np.random.default_rng(seed)
    uniform = lambda low, high: float(random.uniform(low, high))  # noqa: E731
    places = {"A": (0, 0), "B": (0, 4), "C": (6, 4), "D": (6, 0), "E": (11, 4), "F": (11, 0)}
    nodes = {name: [x + uniform(-0.7, 0.7), y + uniform(-0.7, 0.7)] for name, (x, y) in places.items()}
    taper = {"shape": "rectangle", "b": 0.1, "h": [uniform(0.1, 0.5), uniform(0.1, 0.5)]}
    members = {
        "AB": {"section": taper},
        "BC": {"ends": [uniform(1e6, 1e8), "rigid"]},
        "DC": {"foundation": uniform(1e5, 1e8)},
        "CE": {"ends": ["hinge", "rigid"], "stiffness_loss": [0, uniform(0, 0.8), 0]},
        "EF": {"section": {"A": AREA, "I": "4e-5 * (1 + x / L)^2", "shear_area": 1e-3}},
        "BD": {"ends": ["hinge", "hinge"]},
    }
    held = {"x": "fixed", "y": "fixed", "angle": 0}
    supports = {
        "A": held | {"rz": "fixed"},
        "D": held,
        "F": {"x": uniform(1e5, 1e7), "y": "fixed", "angle": uniform(-40, 40)},
    }
    loads = [
        {"node": "B", "fx": uniform(-2e4, 2e4), "fy": uniform(-2e5, -1e5), "mz": uniform(-1e4, 1e4)},
        {
            "member": "BC",
            "q": [uniform(-9e3, 0), uniform(-9e3, 0)],
            "between": [uniform(0, 1), uniform(2, 4)],
            "direction": "normal",
        },
        {"member": "CE", "force": uniform(-5e4, 5e4), "at": uniform(0, 3), "direction": "normal"},
        {"member": "DC", "moment": uniform(-1e4, 1e4), "at": uniform(0, 2)},
        {"member": "EF", "q": "3000 * sin(2 * x / L)", "direction": "axial"},
        {"member": "AB", "temperature": {"top": uniform(-20, 20), "bottom": uniform(-20, 20)}},
        {"support": "F", "uy": uniform(-0.005, 0.005)},
    ]
    analysis = {"order": int(random.integers(1, 3)), "shear_deformation": bool(random.integers(2))}
    return frame(nodes, members, supports, loads=loads, analysis=analysis)
