"""Which frames Adam takes, and how their members are split into pieces that a small network can fit."""

import numpy as np

from structsolve.mechanics.plane.mesh import Mesh
from structsolve.mechanics.plane.pieces import Conditions, Statement, state_problem
from structsolve.mechanics.plane.properties import MemberProperties
from structsolve.model.curves import GAUSS, TO_SERIES
from structsolve.model.errors import InputError
from structsolve.model.structure import Structure

MAX_PIECES = 200
MAX_NEURONS = 2000  # in all beam networks together
MAX_CASES = 12
_REMEDY = "Use the default optimizer: leave out --optimizer adam."
_DEGREE, _TAIL = 6, 1e-4  # stiffnesses and loads are polynomials of this degree, to within this share
_SHORT = 1e-2  # a piece shorter than this share of its member may be rougher, in proportion
_MOST_PHASE = 1.5  # radians of the waves that a bed or an axial force makes, on one piece


def refuse_out_of_scope(structure: Structure) -> None:
    """Raise an `InputError` if the file asks for more than statics, or is too large."""
    analysis, loads = structure.analysis, structure.loads
    asked = {
        "buckling": analysis.buckling,
        "modes": analysis.modes,
        "influence": analysis.influence,
        "moving": analysis.trains,
        "patterns": analysis.patterns,
    }
    if ignored := [f"`{key}`" for key, value in asked.items() if value]:
        raise InputError(
            f"Adam solves statics only, and the file asks for {' and '.join(ignored)}. Remove that, or leave "
            "out --optimizer adam."
        )
    trained = max(len(loads.cases), len(loads.combinations) if analysis.order == 2 else 0)
    if trained > MAX_CASES:
        raise InputError(f"Adam trains at most {MAX_CASES} load cases, and this needs {trained}. {_REMEDY}")
    _refuse_size(structure, len(structure.lengths))


def _refuse_size(structure: Structure, pieces: int) -> None:
    neurons = structure.analysis.training.neurons
    if pieces > (most := min(MAX_PIECES, MAX_NEURONS // neurons)):
        raise InputError(
            f"With {neurons} neurons, Adam trains at most {most} members, or pieces of them between jumps in "
            f"load and along tapers. This frame has {pieces} or more. {_REMEDY}"
        )


def smooth_statement(properties: MemberProperties, mesh: Mesh, conditions: Conditions) -> Statement:
    """State the problem on this mesh, halved wherever the equations vary too much along a piece."""
    while True:
        _refuse_size(properties.structure, len(mesh))
        statement = state_problem(properties, mesh, conditions)
        c, shapes = statement.on(np.arange(len(mesh)), GAUSS)
        varying = np.concatenate([np.stack([c.axial, c.bending], axis=1), shapes], axis=1)
        tail = np.abs(varying @ TO_SERIES[:, _DEGREE + 1 :]).sum(axis=2).max(axis=1)
        turning = (np.sqrt(np.abs(c.bed) * c.bending), np.abs(c.force) * c.bending, np.abs(c.bed) * c.shear)
        rough = tail * np.minimum(1, (mesh.end - mesh.start) / _SHORT) > _TAIL
        rough |= np.max(turning, axis=(0, 2)) > _MOST_PHASE**2
        if not rough.any():
            return statement
        mesh = mesh.cut(mesh.member[rough], (mesh.start + mesh.end)[rough] / 2)
