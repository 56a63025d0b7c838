"""A building's linear model on its floors: stiffness, natural modes and Rayleigh damping."""

import numpy as np
from scipy.sparse import csc_array

from structsolve.mechanics.nonlinear.mesh import build_mesh
from structsolve.mechanics.nonlinear.system import System, build_system
from structsolve.mechanics.sparse import NotPositiveDefiniteError, Pattern
from structsolve.model.building import Floors
from structsolve.model.building_response import LinearModel, Modes
from structsolve.model.errors import NoAnswerError, quoted
from structsolve.model.structure import Structure

SLACK = 1e-12
"""Added to the diagonal, as a share of it, so that a member free to spin on its own axis does no harm."""

_DAMPED_MASS = 0.9
_LONGEST_PERIOD = 100.0  # s; only a mechanism is slower
_MOTIONS = ("along x", "along y", "in rotation")


def linear_model(structure: Structure) -> LinearModel:
    """Return a building's model at its initial stiffness: uncracked, and with no gravity."""
    return condense(build_system(build_mesh(structure)))


def natural_modes(structure: Structure) -> Modes:
    """Return a building's modes at its initial stiffness."""
    return linear_model(structure).modes


def condense(
    system: System, tangent: np.ndarray | None = None, rayleigh: tuple[float, float] | None = None
) -> LinearModel:
    """Eliminate the joints' own freedoms, which have no mass.

    Args:
        tangent: (m, 8, 8) the elements' stiffness; by default the initial one.
        rayleigh: The damping's coefficients; by default they follow from this model's modes.
    """
    building, split = system.mesh.building, system.joint_size
    pattern = Pattern(system.freedoms, system.size)

    def blocks(stiffness: np.ndarray) -> np.ndarray:
        return system.maps.transpose(0, 2, 1) @ stiffness @ system.maps

    own = blocks(system.stiffness if tangent is None else tangent)
    matrix = pattern.assemble(own)
    joints = Pattern(np.where(system.freedoms < split, system.freedoms, -1), split)
    try:
        solve = joints.factorize(own, SLACK * matrix.diagonal()[:split])
    except NotPositiveDefiniteError:
        raise _unstable("a joint can move freely", loaded=tangent is not None) from None
    if tangent is None:
        _refuse_loose_joint(system, matrix, solve(system.gravity[:split]))
    motions = np.vstack([-solve(matrix[:split, split:].toarray()), np.eye(system.size - split)])
    stiffness = motions.T @ (matrix @ motions)
    modes = _modes(building.floors, stiffness, loaded=tangent is not None)
    a, b = rayleigh or _rayleigh(modes, building.damping)
    initial = (
        stiffness if tangent is None else motions.T @ (pattern.assemble(blocks(system.stiffness)) @ motions)
    )
    mass, recovery = building.floors.masses, np.moveaxis(system.joint_motions(motions.T), 0, 2)
    return LinearModel(mass, stiffness, recovery, modes, (a, b), a * np.diag(mass) + b * initial)


def _unstable(symptom: str, *, loaded: bool) -> NoAnswerError:
    if loaded:
        return NoAnswerError(f"The building buckles under its own weight: {symptom}. Stiffen it.")
    return NoAnswerError(f"The building is a mechanism: {symptom}. Add braces or walls, or remove hinges.")


def _refuse_loose_joint(system: System, matrix: csc_array, sag: np.ndarray) -> None:
    """Name a joint that only `SLACK` holds up."""
    names = system.mesh.names
    slack_work = SLACK * matrix.diagonal()[: len(sag)] @ sag**2
    if slack_work > 0.01 * system.gravity[: len(sag)] @ sag:
        motions = system.joint_motions(np.pad(sag, (0, system.size - len(sag)))[None])[0]
        loosest = names[np.abs(motions[:, :3]).max(axis=1).argmax()]
        raise _unstable(f"joint {quoted(loosest)} can move freely", loaded=False)


def _modes(floors: Floors, stiffness: np.ndarray, *, loaded: bool) -> Modes:
    root = np.sqrt(floors.masses)
    squares, vectors = np.linalg.eigh((stiffness + stiffness.T) / (2 * np.outer(root, root)))
    if squares[0] < (2 * np.pi / _LONGEST_PERIOD) ** 2:
        steps = np.diff((vectors[:, 0] / root).reshape(-1, 3), axis=0, prepend=0) * root.reshape(-1, 3)
        storey, motion = np.unravel_index(np.abs(steps).argmax(), steps.shape)
        raise _unstable(f"storey {storey + 1} has no stiffness {_MOTIONS[motion]}", loaded=loaded)

    # The whole building moves along x, along y, and about the vertical through its centre of mass.
    rigid = np.tile(np.eye(3), (len(floors), 1, 1))
    rigid[:, :2, 2] = (floors.centre - floors.mass @ floors.centre / floors.mass.sum())[:, ::-1] * [-1, 1]
    directions = rigid.reshape(-1, 3) * root[:, None]
    directions /= np.linalg.norm(directions, axis=0)
    # Modes of one period, as in a square building, may be mixed at will: turn them onto x and y.
    for alike in np.split(np.arange(len(squares)), np.flatnonzero(np.diff(squares) > 1e-7 * squares[1:]) + 1):
        vectors[:, alike] = (
            vectors[:, alike] @ np.linalg.qr(vectors[:, alike].T @ directions[:, :2], "complete")[0]
        )
    shares = vectors.T @ directions
    signs = np.sign(shares[np.arange(len(shares)), np.abs(shares).argmax(axis=1)])
    return Modes(2 * np.pi / np.sqrt(squares), vectors * np.where(signs, signs, 1) / root[:, None], shares**2)


def _rayleigh(modes: Modes, ratio: float) -> tuple[float, float]:
    """Return (a, b) that give `ratio` at the first mode and at the one that completes 90% of the mass."""
    last = (modes.participation[:, :2].cumsum(axis=0) >= _DAMPED_MASS).all(axis=1).argmax()
    low, high = (2 * np.pi / modes.periods[[0, int(last)]]).tolist()
    return 2 * ratio * low * high / (low + high), 2 * ratio / (low + high)
