import json
import math
from pathlib import Path

import numpy as np
import pytest

from structsolve import identify, load_frame
from tests.frame.frames import AREA, CONFIGS, EI, INERTIA, E, beam, saved, table

TIP_LOAD = beam(4, {"A": "fixed"}, loads=[{"node": "B", "fy": -1000}])


def test_set_changes_one_value_and_leaves_its_aliases(tmp_path):
    text = "units: {length: m, force: N}\nmaterials: {m: {E: 1e9}}\nsections: {a.1: &s {A: 1, I: 2}, b: *s}\n"
    text += (
        "nodes: {A: [0, 0], B: [1, 0]}\nmembers: {AB: {nodes: [A, B], section: b}}\nloads: [{node: B, fy: 1}]"
    )
    (tmp_path / "f.yaml").write_text(text)
    changed = load_frame(
        tmp_path / "f.yaml", ["sections.a.1.I=5 cm4", "nodes.B=[3, 4]", "analysis.order=2", "loads.1.fx=7"]
    )
    assert [section.dimensions["I"] for section in changed.sections] == pytest.approx([5e-8, 2])
    assert (changed.lengths[0], changed.analysis.order) == (5, 2)
    assert changed.loads.joints["value"].tolist() == [[7, 1, 0]]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("sections.plane.I=1", "Did you mean 'plain'"),
        ("sections.plane=IPE 200", "Did you mean 'plain'"),
        ("sections.plain.Iy=1", "unknown"),
        ("loads.2.fy=1", "Count from 1 to 1"),
        ("nodes.B.1=4,5", "comma"),
        ("nodes.B", "PATH=VALUE"),
    ],
)
def test_a_bad_setting_is_refused(cli, setting, message):
    run = cli("frame", saved(TIP_LOAD), "--set", setting)
    assert run.exit_code == 2
    assert message in run.stderr


def test_a_grid_matches_the_closed_form(cli):
    vary = ("--vary", "nodes.B.1=2:6:5", "--vary", "sections.plain.I=1000cm4,4000cm4")
    assert (
        cli("sweep", saved(TIP_LOAD), *vary, "--watch", "B.uy", "--watch", "AB.strain_top@1").exit_code == 0
    )
    rows = table("results/case/sweep/sweep.csv")
    assert len(rows) == 10
    for row in rows:
        length, stiffness = row["nodes.B.1"], E * row["sections.plain.I"] * 1e-8
        assert row["uy at B"] == pytest.approx(-1000 * length**3 / 3 / stiffness)
        assert row["strain_top in AB at 1"] == pytest.approx(1000 * (length - 1) * 0.1 / stiffness)
        assert row["max |M|"] == pytest.approx(1000 * length)
    assert Path("results/case/sweep/sweep.png").stat().st_size > 10_000


def test_points_with_no_answer_are_blank_and_the_rest_stand(cli):
    content = TIP_LOAD | {"supports": {"A": {"x": "fixed", "y": "fixed", "rz": 5}}}
    run = cli("sweep", saved(content), "--vary", "supports.A.rz=0:2e6:3", "--watch", "A.rz", "--no-plots")
    assert run.exit_code == 3
    rows = table("results/case/sweep/sweep.csv")
    assert [row["rz at A"] for row in rows] == pytest.approx([math.nan, -4e-3, -2e-3], nan_ok=True)
    assert "mechanism" in rows[0]["failure"]


def test_a_sweep_over_names_tabulates_buckling(cli):
    content = beam(4, {"A": "fixed"}, loads=[{"node": "B", "fx": -1000}], analysis={"buckling": 1})
    assert (
        cli("sweep", saved(content), "--vary", "members.AB.section=plain,IPE 200", "--no-plots").exit_code
        == 0
    )
    factors = [row["buckling factor 1"] for row in table("results/case/sweep/sweep.csv")]
    assert factors == pytest.approx(np.array([INERTIA, 1943e-8]) * E * math.pi**2 / 64 / 1000, rel=1e-3)


def cantilever_readings(header="member,at,quantity,value,sigma", sigma=",1%", force=-1500, spring=2e6):
    lines = [header]
    for x in (1, 2, 3, 4):
        lines.append(f"AB,{x},w,{force * (x**2 * (12 - x) / 6 / EI + 4 * x / spring)}{sigma}")
    lines.append(f"AB,1,strain_bottom,{force * 3 * 0.1 / EI * 1e6} microstrain{sigma}")
    Path("readings.csv").write_text("\n".join(lines))
    return "readings.csv"


def sprung(*unknowns):
    return TIP_LOAD | {
        "supports": {"A": {"x": "fixed", "y": "fixed", "rz": "500 kNm"}},
        "identify": list(unknowns),
    }


def test_identify_finds_a_spring_and_a_load(cli):
    run = cli("identify", saved(sprung("supports.A.rz", "loads.1.fy")), cantilever_readings(), "--json")
    found = json.loads(run.stdout)["unknowns"]
    assert (found["supports.A.rz"]["estimate"], found["supports.A.rz"]["unit"]) == (
        pytest.approx(2000),
        "kNm",
    )
    assert found["loads.1.fy"]["low"] < found["loads.1.fy"]["estimate"] == pytest.approx(-1500)
    assert Path("results/case/identify/readings/identified.png").exists()


def test_one_reading_passes_its_noise_to_the_interval(cli):
    Path("one.csv").write_text(
        f"node;quantity;value [mm];sigma [mm]\nB;uy;{-1000 * 64 / 3 / EI * 1e3};0,01\n"
    )
    found = identify(saved(TIP_LOAD | {"identify": "loads.1.fy"}), "one.csv")
    assert found.high - found.estimates == pytest.approx(1.6448536 * 1e-5 * 3 * EI / 64)


@pytest.mark.parametrize(
    ("unknowns", "named"),
    [
        (
            ("supports.A.rz", "loads.1.fy", "materials.steel.E", "sections.plain.I"),
            "materials.steel.E, sections.plain.I",
        ),
        (("supports.A.rz", "loads.1.fy", "sections.plain.A"), "determine sections.plain.A:"),
        (("sections.plain.I",), "No values of the unknowns explain"),
    ],
)
def test_identify_refuses_what_the_readings_cannot_tell(cli, unknowns, named):
    run = cli("identify", saved(sprung(*unknowns)), cantilever_readings(sigma=",0.1%"), "--no-plots")
    assert run.exit_code == 3
    assert named in run.stderr


def test_noise_is_estimated_when_not_stated(cli):
    readings = cantilever_readings("member,at,quantity,value", "")
    found = identify(saved(sprung("supports.A.rz", "loads.1.fy")), readings)
    assert found.noise < 1e-8
    assert found.estimates == pytest.approx([2000, -1500])


def test_the_example_finds_its_simulated_damage():
    found = identify(CONFIGS / "damaged_beam.yaml", CONFIGS / "damaged_beam_readings.csv")
    assert (found.low < [0, 0.3, 0, 12000]).all()
    assert (found.high > [0, 0.3, 0, 12000]).all()
    assert found.low[1] > 0.25


def test_an_axial_reading_gives_the_area(cli):
    Path("pull.csv").write_text(f"node,quantity,value,sigma\nB,ux,{1e4 * 4 / E / (2 * AREA)},1%\n")
    content = beam(4, {"A": "fixed"}, loads=[{"node": "B", "fx": 1e4}], identify=["sections.plain.A"])
    assert identify(saved(content), "pull.csv").estimates == pytest.approx([2 * AREA])
