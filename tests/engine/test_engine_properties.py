"""What must hold for any building: symmetry, invariance, convergence, and honest endings."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from structsolve.inputs.building_file import load_building
from structsolve.mechanics.nonlinear.engine import Engine
from structsolve.mechanics.nonlinear.linear import linear_model
from structsolve.model.building_response import storey_drifts, storey_peaks
from structsolve.model.errors import NoAnswerError
from tests.engine.building_files import CONFIGS, document, loaded, misfit, shaking, storey

CORNERS = np.array([[0, 0], [6, 0], [7, 4], [1, 5.0]])
GROUND = shaking(9.0, 2.0)


def skew(angle=0.0, order=(0, 1, 2, 3), shift=(0.0, 0.0)):
    """Return two storeys with a wall and a brace, turned by `angle` degrees and listed in `order`."""
    turn = np.radians(angle)
    points = CORNERS @ np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]) + shift
    level = storey(
        columns={"section": "column", "at": [f"P{k}" for k in order], "angle": angle},
        beams=[
            {"between": [f"P{k}", f"P{(k + 1) % 4}"][:: 1 if order[0] < 2 else -1], "section": "beam"}
            for k in order
        ],
        walls={"between": ["P1", "P2"], "section": "wall"},
        braces={"between": ["P0", "P3"], "section": "tube"},
        panels=["P0", "P1", "P2", "P3"],
        load="15 kPa",
        repeat=2,
    )
    sections = {
        "wall": {"thickness": 0.2, "bars": {"ratio": 0.004}},
        "tube": {"shape": "tube", "d": 0.1, "t": 0.004},
    }
    content = document(
        [level], sections=sections, nodes={f"P{k}": points[k].tolist() for k in order}, damping=0
    )
    del content["grid"]
    return content


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return Engine(loaded(tmp_path_factory.mktemp("skew"), skew())).integrate(GROUND, 0.01, substeps=2)


@settings(max_examples=6)
@given(angle=st.integers(-180, 180), order=st.permutations(range(4)), shift=st.integers(-500, 500))
def test_turning_moving_and_renumbering_change_nothing(tmp_path, reference, angle, order, shift):
    turn = np.radians(angle)
    rotation = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    engine = Engine(loaded(tmp_path, skew(angle, order, (shift, -shift / 3))))
    floors = engine.integrate(GROUND @ rotation, 0.01, substeps=2).floors
    assert np.abs(reference.floors[:, 0, :2]).max() > 0.03  # well past yield
    assert misfit(np.dstack([floors[:, :, :2] @ rotation.T, floors[:, :, 2:]]), reference.floors) < 1e-3


def test_runs_leave_no_trace_in_the_engine():
    engine = Engine(load_building(CONFIGS / "office4.yaml"))
    first = engine.integrate(GROUND, 0.01)
    engine.pushover("y", 0.05, 20)
    assert np.array_equal(engine.integrate(GROUND, 0.01).floors, first.floors)


def test_still_ground_and_faint_shaking():
    engine = Engine(load_building(CONFIGS / "office4.yaml"))
    assert np.abs(engine.integrate(0 * GROUND, 0.01).floors).max() < 1e-8
    faint, fainter = (engine.integrate(GROUND * factor, 0.01).floors / factor for factor in (2e-4, 1e-4))
    assert misfit(faint, fainter) < 0.01


def test_error_falls_with_the_square_of_the_step():
    engine = Engine(load_building(CONFIGS / "office4.yaml"), precision=1e-12)
    coarse, medium, fine = (engine.integrate(GROUND, 0.01, substeps=count).floors for count in (1, 2, 4))
    assert 3 < misfit(coarse, medium) / misfit(medium, fine) < 5


def test_steps_too_long_to_converge_are_halved(tmp_path):
    engine = Engine(loaded(tmp_path, skew()))
    response = engine.integrate(shaking(25.0, 8.0, 0.4), 0.4, substeps=1)
    assert response.halvings > 0
    assert response.status != "not converged"


def test_failure_to_converge_is_not_a_collapse():
    ground = GROUND.copy()
    ground[50] = np.nan
    structure = load_building(CONFIGS / "office4.yaml")
    engine = Engine(structure)
    response = engine.integrate(ground, 0.01)
    assert (response.status, len(response.floors)) == ("not converged", 50)
    assert np.isnan(storey_peaks(structure.building, response).residual).all()
    assert engine.integrate(GROUND, 0.01).status == "finished"


def test_history_ends_at_the_collapse_drift():
    structure = load_building(CONFIGS / "office4.yaml")
    response = Engine(structure).integrate(np.full((500, 2), [6.0, 0.0]), 0.01)
    drifts = np.abs(storey_drifts(structure.building, response.floors)).max(axis=(1, 2, 3))
    assert response.status == "collapsed"
    assert drifts[-2] < 0.1 <= drifts[-1]


def test_drifts_are_the_largest_over_the_column_lines():
    structure = load_building(CONFIGS / "frame_wall6.yaml")
    response, names = Engine(structure).integrate(GROUND, 0.01, joints=True), structure.nodes.names
    joints, expected = response.joints(), np.zeros((6, 2))
    for top, name in enumerate(names):
        point, level = name.split("@")
        if int(level):
            sway = joints[:, top, :2] - joints[:, names.index(f"{point}@{int(level) - 1}"), :2]
            drift = np.abs(sway).max(axis=0) / structure.building.floors.heights[int(level) - 1]
            expected[int(level) - 1] = np.maximum(expected[int(level) - 1], drift)
    assert storey_peaks(structure.building, response).drift == pytest.approx(expected, rel=1e-4)


def test_rayleigh_damping_holds_at_its_two_modes():
    linear = linear_model(load_building(CONFIGS / "office4.yaml"))
    shapes, shares = linear.modes.shapes, linear.modes.participation
    ratios = np.diag(shapes.T @ linear.damping @ shapes) * linear.modes.periods / (4 * np.pi)
    assert shares[:4, :2].sum(axis=0).min() < 0.9 < shares[:5, :2].sum(axis=0).min()
    assert ratios[[0, 4]] == pytest.approx(0.05)
    assert shares.sum(axis=0) == pytest.approx(1)


@pytest.mark.parametrize("name", ["office4", "braced5"])
@pytest.mark.parametrize("direction", "xy")
def test_example_frames_have_a_plausible_strength(name, direction):
    structure = load_building(CONFIGS / f"{name}.yaml")
    shear = Engine(structure).pushover(direction, steps=30).forces.sum(axis=(1, 2)).max()
    assert 0.10 < shear / (9.81 * structure.building.floors.mass.sum()) < 0.35


THIN = {"thin": {"shape": "rectangle", "b": 0.04, "h": 0.04}}
HINGED = {"section": "beam", "ends": "hinge"}
CANTILEVER = {"nodes": {"tip": [9, 0, 3.6]}, "members": {"arm": {"nodes": ["A2@1", "tip"], **HINGED}}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (document([storey(beams=HINGED)], supports="pinned"), "mechanism: storey 1"),
        (document([storey()], **CANTILEVER), "mechanism"),
        (document([storey(columns="thin")], sections=THIN), "own weight"),
        (document([storey(load="150 kPa")]), "cannot carry its own weight.*beam"),
    ],
)
def test_buildings_that_cannot_stand_are_refused(tmp_path, content, message):
    with pytest.raises(NoAnswerError, match=message):
        Engine(loaded(tmp_path, content))
