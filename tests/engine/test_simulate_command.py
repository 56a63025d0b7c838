"""`check`, `seismic simulate` and `seismic pushover`, as a user runs them."""

import json
from pathlib import Path

import numpy as np
import pytest

import structsolve
from tests.engine.building_files import document, shaking, storey, written

RUN = Path("results/building/simulate/sweep-x")


@pytest.fixture
def simulate(cli, tmp_path):
    written(tmp_path, document([storey(load="20 kPa", repeat=2)], units={"length": "m", "force": "kN"}))
    rows = np.column_stack([np.arange(401) * 0.01, shaking(6.0)[:, 0]])
    np.savetxt(
        tmp_path / "sweep.csv", rows, delimiter=",", header="time [s],acceleration [m/s2]", comments=""
    )
    return lambda *options: cli("seismic", "simulate", "building.yaml", "sweep.csv", "--jobs", 1, *options)


def table(path):
    header = Path(path).read_text().partition("\n")[0].split(",")
    return dict(zip(header, np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2).T, strict=True))


def test_results_agree_with_each_other(simulate):
    result = simulate("--json", "--joint", "B2@2")
    summary, floors, peaks = json.loads(result.stdout), table(RUN / "floors.csv"), table(RUN / "peaks.csv")
    assert (result.exit_code, summary["method"], summary["ending"]) == (0, "builtin", "finished")
    assert list(floors)[:5] == ["time [s]", "ux_1 [m]", "uy_1 [m]", "rz_1 [rad]", "ux_2 [m]"]
    assert floors["time [s]"][-1] >= 6  # the whole record, then still ground
    assert peaks["drift_x"][0] == pytest.approx(np.abs(floors["ux_1 [m]"]).max() / 3.6, rel=1e-4)
    assert summary["peak_drift"] == pytest.approx(peaks["drift_x"].max())

    accelerations = table(RUN / "accelerations.csv")
    relative = np.gradient(np.gradient(floors["ux_2 [m]"], 0.01), 0.01)
    assert accelerations["ax_2 [m/s2]"] == pytest.approx(relative + accelerations["ax_0 [m/s2]"], abs=0.3)
    joints = np.load(RUN / "joints.npz")
    corner = joints["displacements"][:, joints["names"].tolist().index("B2@2"), 0]
    assert corner == pytest.approx(floors["ux_2 [m]"], abs=1e-5)
    assert table(RUN / "joints.csv")["ux_B2@2 [m]"] == pytest.approx(corner)
    assert {path.name for path in RUN.glob("*.png")} == {"histories.png", "profiles.png", "hysteresis.png"}
    assert structsolve.simulate("building.yaml", "sweep.csv").floors[:, 1, 0] == pytest.approx(
        floors["ux_2 [m]"]
    )


def test_direction_and_scaling_name_the_folder(simulate):
    assert simulate("--direction", "y", "--pga", 0.2, "--no-plots", "--no-joints").exit_code == 0
    folder = RUN.with_name("sweep-y-pga0.2g")
    assert np.abs(table(folder / "accelerations.csv")["ay_0 [m/s2]"]).max() == pytest.approx(0.2 * 9.80665)
    assert table(folder / "peaks.csv")["drift_x"].max() < 1e-3 * table(folder / "peaks.csv")["drift_y"].max()
    assert not (folder / "joints.npz").exists()


def test_a_collapse_never_passes_as_a_history(simulate, tmp_path):
    assert simulate("--no-plots").exit_code == 0
    written(tmp_path, document([storey(load="20 kPa", repeat=2)], collapse_drift=0.005))
    result = simulate("--no-plots", "--json")
    assert (result.exit_code, json.loads(result.stdout)["ending"]) == (3, "collapsed")
    assert "collapsed at" in result.stderr
    assert (RUN / "partial_floors.csv").exists()
    assert not (RUN / "floors.csv").exists() and not (RUN / "peaks.csv").exists()
    with pytest.raises(structsolve.NoAnswerError, match="collapsed"):
        structsolve.simulate("building.yaml", "sweep.csv")


def test_a_bad_record_does_not_stop_the_others(simulate):
    assert simulate("missing.AT2", "--no-plots").exit_code == 2
    assert (RUN / "floors.csv").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--joint", "B2@3"), "no joint 'B2@3'"),
        (("--engine", "opensee"), "Did you mean 'opensees'"),
        (("--step", 0.5), "--step 0.5 is out of range"),
        (("--direction", "z"), "not a direction"),
    ],
)
def test_bad_options_are_named(simulate, options, message):
    result = simulate(*options)
    assert result.exit_code == 2
    assert message in result.stderr


def test_check_and_pushover(cli):
    summary = json.loads(cli("check", "frame_wall6", "--json").stdout)
    assert (summary["storeys"], summary["walls"], len(summary["periods"])) == (6, 12, 18)
    assert Path(summary["folder"], "model.png").exists()
    summary = json.loads(cli("seismic", "pushover", "office4", "--drift", -0.02, "--json").stdout)
    curve = table(Path(summary["folder"], "pushover.csv"))
    assert curve["base_shear [kN]"].min() == pytest.approx(-summary["peak_base_shear"])
    assert summary["roof_drift"] == pytest.approx(-0.02, rel=0.15)
