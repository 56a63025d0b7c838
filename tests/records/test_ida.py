import csv
import json
import math
from pathlib import Path

import numpy as np
import pytest

from structsolve import incremental_dynamic_analysis, load_shakings, response_spectrum
from structsolve.inputs.building_file import load_building
from structsolve.mechanics.nonlinear.linear import natural_modes
from structsolve.model.building import building_of
from structsolve.model.building_response import Response
from structsolve.model.ida import IdaPlan
from structsolve.report.ida_tables import ida_tables
from structsolve.seismic.ida import assemble_study, trace_curve
from structsolve.seismic.surrogate import Answer

SHED = """
units: {length: m, force: kN}
materials:
  steel: {type: steel, fy: 355 MPa, E: 200 GPa}
sections:
  post: {shape: tube, d: 0.25, t: 0.01, material: steel}
  girder: {shape: tube, d: 0.35, t: 0.012, material: steel}
grid: {x: [0, 6], y: [0, 5]}
storeys:
  - {height: 3, columns: post, beams: girder, slab: 0.2, load: 15 kPa}
"""
STUDY = (
    "seismic",
    "ida",
    "shed.yaml",
    "generated:4",
    "--levels",
    "0.2:0.6:0.2",
    "--drifts",
    "0.4%",
    "--jobs",
    1,
)


@pytest.fixture
def shed(tmp_path):
    (tmp_path / "shed.yaml").write_text(SHED)
    return tmp_path / "shed.yaml"


def rows(text):
    return list(csv.DictReader(text.splitlines()))


def test_an_elastic_storey_has_the_fragility_that_its_spectra_give(shed):
    study = incremental_dynamic_analysis(
        shed, ["generated:5"], measure="pga", drifts=[0.002], stop_drift=0.002, network=False, jobs=1
    )
    period = natural_modes(load_building(shed)).period_along("x")
    motions = [shaking.x for shaking in load_shakings(["generated:5"])]
    logs = np.log([0.002 * 3 * m.pga_g / response_spectrum(m, [period]).displacement[0] for m in motions])
    (fit,) = study.fragilities
    # Gravity and Newmark's rule each lengthen the period by under 1%.
    assert (fit.median, fit.dispersion) == pytest.approx((math.exp(logs.mean()), logs.std()), rel=0.05)


def swaying(method, shaking, status="finished"):
    """A drift of 1% for each g."""
    floors = np.zeros((3, 1, 3))
    floors[1, 0, 0] = 0.03 * shaking.pga_g
    return Response(method, 0.01, np.zeros((3, 2)), floors, floors, 0.01, status=status)


def test_the_engine_takes_what_the_network_declines_and_every_row_says_which(shed):
    def network(batch):
        return [
            Answer(swaying("surrogate", s)) if s.pga_g < 2.5 else Answer(None, "Too strong.") for s in batch
        ]

    def solve(shaking):
        return swaying(
            "builtin", shaking, {4: "not converged", 5: "collapsed"}.get(round(shaking.pga_g), "finished")
        )

    plan = IdaPlan((1, 2, 3, 4, 5, 6), None, (0.015,))
    curve = trace_curve(
        building_of(load_building(shed)), load_shakings(["generated:1"])[0], plan, solve, network
    )
    tables = ida_tables(assemble_study(plan, [curve]))
    assert [
        (r["method"], r["status"], r["drift"], r["reason"]) for r in rows(tables["runs.csv"].decode())
    ] == [
        ("surrogate", "finished", "0.01", ""),
        ("surrogate", "finished", "0.02", ""),
        ("builtin", "finished", "0.03", "Too strong."),
        ("builtin", "not converged", "", "Too strong."),
        ("builtin", "collapsed", "", "Too strong."),
    ]
    assert [(r[""], r["1-PID-1-1"], r["1-ERROR-0-1"]) for r in rows(tables["demands.csv"].decode())] == [
        ("Units", "rad", ""),
        ("1_surrogate", "0.01", "0"),
        ("2_surrogate", "0.02", "0"),
        ("3_builtin", "0.03", "0"),
        ("4_builtin", "", "1"),
        ("5_builtin", "", "1"),
    ]


def test_a_study_is_written_resumed_and_moved_aside_on_failure(cli, shed):
    summary = json.loads(cli(*STUDY, "--json").stdout)
    folder = Path("results/shed/ida")
    assert (summary["runs"], summary["levels_g"], summary["method"]) == (12, [0.2, 0.4, 0.6], "builtin")
    assert len(rows((folder / "demands/0.4g.csv").read_text())) == 1 + 4
    assert (folder / "ida.png").exists() and (folder / "fragility.png").exists()

    again = json.loads(cli(*STUDY, "--json", "--no-plots", "--resume", "--drifts", "0.3%").stdout)
    assert again["solve_seconds"] == summary["solve_seconds"]  # no run was repeated
    assert again["fragility"][0]["median_g"] == pytest.approx(
        0.75 * summary["fragility"][0]["median_g"], rel=0.01
    )

    shed.write_text(SHED.replace("slab", "slap"))
    assert cli(*STUDY).exit_code == 2
    assert not (folder / "summary.json").exists() and (folder / "previous/fragility.csv").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--levels", "0,5"], "decimal points"),
        (["--levels", "0.1:1e9:0.1"], "cannot take"),
        (["--levels", "nan"], "cannot take"),
        (["--drifts", "2"], "ratios (0.02) or percentages"),
        (["--stop-drift", "0.1%"], "below a drift limit"),
        (["--measure", "pgv"], "Use sa or pga"),
        (["--model", "missing.safetensors"], "missing.safetensors"),
        (["generated:1"], "count twice"),
    ],
)
def test_a_wrong_study_is_refused(cli, shed, options, message):
    run = cli(*STUDY, *options)
    assert run.exit_code == 2 and message in run.stderr
