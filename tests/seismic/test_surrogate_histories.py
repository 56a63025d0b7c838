"""The reader of users' histories, and what sensors tell about the floors."""

import contextlib
import random

import numpy as np
import pytest

from structsolve.inputs.building_file import load_building
from structsolve.inputs.examples import example
from structsolve.inputs.histories import read_histories
from structsolve.mechanics.nonlinear.linear import linear_model
from structsolve.model.errors import InputError
from structsolve.seismic.cases import Case
from structsolve.seismic.floor_system import FloorSystem
from structsolve.seismic.graph import building_graph
from structsolve.seismic.sensors import Observation, measured_cases
from structsolve.seismic.stride import Stride

OFFICE = load_building(example("office4"))
SYSTEM = FloorSystem.of(OFFICE.building, linear_model(OFFICE))
TIME = np.arange(60) * 0.01
TEXT = "time [s],ground_x [g],ux_A1@4 [mm],ux_C1@4 [mm]\n" + "".join(
    f"{t:.2f},{0.1 * np.sin(9 * t):.6f},{30 * t:.4f},{10 * t:.4f}\n" for t in TIME
)


def read(tmp_path, text):
    (tmp_path / "event.csv").write_bytes(text.encode())
    return read_histories(tmp_path / "event.csv", OFFICE)


def test_two_sensors_give_a_floors_sway_and_twist(tmp_path):
    (case,) = measured_cases(SYSTEM, 0.01, read(tmp_path, TEXT))
    # The lines A and C stand 6 m either side of the centre.
    assert case.floors[:, 9] == pytest.approx(0.02 * TIME, abs=1e-7)
    assert case.floors[:, 11] == pytest.approx(0.02 * TIME / 12, abs=1e-7)
    assert case.floors[:, :9] == pytest.approx(0, abs=1e-12)
    assert case.ground[:, 0] == pytest.approx(0.980665 * np.sin(9 * TIME), abs=1e-5)


@pytest.mark.parametrize(
    "text",
    [TEXT.replace(",", ";").replace(".", ","), "\ufeffEvent of 3 May\r\n" + TEXT.replace("\n", "\r\n\r\n")],
)
def test_files_as_people_save_them_read_alike(tmp_path, text):
    assert read(tmp_path, text)[0].readings == pytest.approx(read(tmp_path, TEXT)[0].readings)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (" [g]", "", "unit of acceleration"),
        ("A1@4 [mm]", "A1@4 [m]", "moves this much"),
        ("A1@4", "A1@7", "A1@7"),
        ("0.30,", "0.335,", "equal steps"),
        (",9.0000,", ",,", "empty"),
        (",9.0000,", ",nan,", "plain number"),
    ],
)
def test_a_faulty_history_is_refused_by_cause(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, TEXT.replace(old, new))


def test_damaged_files_give_numbers_or_an_input_error(tmp_path):
    draw = random.Random(0)
    for _ in range(60):
        at = draw.choice([draw.randrange(50), draw.randrange(len(TEXT))])
        for text in (TEXT[:at], TEXT[:at] + draw.choice(',;"[]\n\0e-9 ') + TEXT[at + 1 :]):
            with contextlib.suppress(InputError):
                assert np.isfinite(read(tmp_path, text)[0].readings).all()


@pytest.mark.parametrize("acceleration", [False, True])
@pytest.mark.parametrize(("placement", "hidden"), [("low", slice(3, None)), ("high", slice(0, 9))])
def test_unobserved_floors_leave_no_trace(placement, hidden, acceleration):
    graph, draw = building_graph(OFFICE).canonical(), np.random.default_rng(0)
    ground, histories = draw.normal(size=(50, 2)), draw.normal(size=(2, 50, 12))
    other = histories.copy()
    other[..., hidden] += 1
    cases = [Case("", "", ground, *motion, snapshots=np.ones(1)) for motion in (histories, other)]
    first, second = Observation(0.2, placement, acceleration=acceleration).mask(graph, SYSTEM, 0, cases)
    assert first.floors == pytest.approx(second.floors, abs=1e-6)
    assert first.accelerations == pytest.approx(second.accelerations, abs=1e-6)
    assert first.snapshots is None
    assert (first.floors.any(), first.accelerations.any()) == (not acceleration, acceleration)


def test_smooth_histories_survive_the_networks_coarser_clock():
    stride, time = Stride(SYSTEM, 0.005), np.arange(401)[:, None] * 0.005
    ground = np.sin(time * [20, 500]) * np.sin(np.pi * time / 2) ** 2  # 500 rad/s is past the coarse Nyquist
    floors = np.sin(time * np.arange(5, 17)).astype(np.float32)
    case = Case("", "", ground, floors, floors - ground @ SYSTEM.sway)
    coarse = stride.case(case)
    assert stride.count == 3
    assert np.abs(coarse.ground[:, 1]).max() < 0.01
    found = stride.refine(ground, coarse.ground, coarse.floors, coarse.accelerations)
    for history, true in zip(found, (case.floors, case.accelerations), strict=True):
        assert history[:395] == pytest.approx(true[:395], abs=5e-3)
