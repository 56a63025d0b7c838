"""`bridge predict`, `compare`, `optimize` and `train`, as typed."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from structsolve import predict_bridge
from structsolve.inputs.examples import example

WARREN, PHOTO = example("bridge_warren"), example("bridge_photo")
NAMED = "--type warren --span 500mm --height 120mm --panels 5 --width 80mm --strands 4".split()  # noqa: SIM905


def summary_of(cli, *arguments):
    result = cli("bridge", *arguments, "--json", "--no-plots")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_a_file_and_its_parameters_agree(cli):
    assert "U2-U3" in cli("bridge", "predict", WARREN).stdout
    summary = json.loads(Path("results/bridge_warren/summary.json").read_text())
    low, high = summary["failure_load_interval_N"]
    assert low < summary["failure_load_N"] < high <= summary["ideal_failure_load_N"]
    assert summary["method"] == "mechanics"
    assert summary["network"]["failure_load_N"] == pytest.approx(summary["failure_load_N"], rel=0.1)
    members = rows_of("results/bridge_warren/members.csv")
    assert 1.1 * sum(float(row["mass [g]"]) for row in members) == pytest.approx(summary["mass_g"])
    assert Image.open("results/bridge_warren/utilisation.png").width > 500
    assert summary_of(cli, "predict", *NAMED)["failure_load_N"] == summary["failure_load_N"]


def test_a_prediction_loads_no_torch():
    code = "import sys, structsolve as s; s.predict_bridge(sys.argv[1]); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, WARREN]).returncode == 0


def test_the_network_is_silent_outside_its_range(cli):
    summary = summary_of(cli, "predict", WARREN, "--span", "3m", "--strands", "60")
    assert (summary["method"], "span" in summary["network"]["outside_range"]) == ("mechanics", True)
    assert "failure_load_N" not in summary["network"]
    manual = ("--angle", "60", "--beams", "60", "--beam-length")
    assert summary_of(cli, "predict", *manual, "100mm")["mass_g"] == pytest.approx(
        60 * 0.1 * 3.9 * 1.1, rel=1e-3
    )
    refused = cli("bridge", "predict", *manual, "2m")
    assert (refused.exit_code, "beam length" in refused.stderr) == (3, True)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["predict"], 2, "Give a photo"),
        (["predict", WARREN, "--span", "500"], 2, "--span: '500' must carry its unit"),
        (["predict", WARREN, "--strands", "0"], 2, "--strands"),
        (["predict", WARREN, "--strands", "900", "--width", "20mm"], 2, "thick"),
        (["predict", WARREN, "--panels", "4"], 2, "--panels"),
        (["predict", WARREN, "--span", "5m", "--strands", "1"], 3, "own weight"),
        (["predict", WARREN, "--model", WARREN], 2, "not a bridge model"),
        (["compare", WARREN], 2, "two designs"),
        (["optimize", WARREN, "--max-mass", "750"], 2, "must carry its unit"),
        (["optimize", WARREN, "--max-mass", "3g"], 3, "Allow more mass"),
        (["train", "--data", example("bridge_designs")], 2, "failure_load"),
    ],
)
def test_refusals(cli, arguments, status, message):
    result = cli("bridge", *arguments)
    assert (result.exit_code, message in result.stderr) == (status, True), result.stderr


def test_a_row_with_no_answer_does_not_hide_the_others(cli):
    Path("t.csv").write_text("name,beam_length [mm],angle,beams\n=1+1,100,60,60\nhuge,3000,60,60\n")
    result = cli("bridge", "predict", "t.csv")
    good, bad = rows_of("results/t/predictions.csv")
    assert (result.exit_code, "huge" in result.stderr) == (3, True)
    assert (good["name"], good["method"], bad["mass [g]"]) == ("'=1+1", "pikan", "")


def test_a_photo_gives_a_table_until_it_has_a_size(cli):
    assert "--span and --strands" in cli("bridge", "predict", PHOTO).stdout
    summary = json.loads(Path("results/bridge_photo/summary.json").read_text())
    assert (summary["failure_load_N"], summary["mass_g"], len(summary["sizes"])) == (None, None, 12)
    assert {"overlay.png", "bridge.yaml", "sizes.csv"} <= {
        p.name for p in Path("results/bridge_photo").iterdir()
    }

    size = ("--span", "500mm", "--strands", "4")
    from_file = summary_of(cli, "predict", "results/bridge_photo/bridge.yaml", *size)
    from_photo = summary_of(cli, "predict", PHOTO, *size)
    (in_table,) = (row for row in summary["sizes"] if (round(row["span_mm"]), row["strands"]) == (500, 4))
    assert from_photo["failure_load_N"] == from_file["failure_load_N"] == in_table["failure_load_N"]
    assert "width is not known" in from_photo["notes"][0]


def test_a_picture_with_no_truss_gets_a_draft_and_no_number(cli):
    Image.new("RGB", (400, 300), "white").save("wall.png")
    result = cli("bridge", "predict", "wall.png", "--span", "500mm", "--strands", "4")
    assert result.exit_code == 3
    assert {"overlay.png", "bridge.yaml"} <= {path.name for path in Path("results/wall").iterdir()}
    assert "failure_load_N" not in json.loads(Path("results/wall/summary.json").read_text())


def test_compare_ranks_files_and_rows(cli):
    assert cli("bridge", "compare", WARREN, example("bridge_designs")).exit_code == 0
    loads = {
        row["name"]: float(row["failure_load [N]"]) for row in rows_of("results/comparison/comparison.csv")
    }
    assert list(loads.values()) == sorted(loads.values(), reverse=True)
    assert (len(loads), loads["bridge_warren"]) == (6, pytest.approx(predict_bridge(WARREN).load.value))


def test_optimize_doubles_the_warren_truss_at_no_more_mass(cli):
    summary_of(cli, "optimize", WARREN, "--effort", "0.1", "--max-height", "100mm")
    before, after = predict_bridge(WARREN), predict_bridge("results/bridge_warren/optimized/bridge.yaml")
    assert after.ideal_load > 2 * before.ideal_load
    assert after.mass.value <= before.mass.value
    assert after.mechanics.bridge.height <= 0.1 + 1e-9
    metres = sum(
        float(r["total_length [m]"]) for r in rows_of("results/bridge_warren/optimized/cutting_list.csv")
    )
    assert 3.9e-3 * metres == pytest.approx(after.mechanics.strand_mass, rel=1e-3)


def test_training_on_simulations_writes_its_study(cli):
    assert cli("bridge", "train", "--designs", "50", "--steps", "10", "--jobs", "1").exit_code == 0
    folder = Path("results/bridge-pikan")
    for name in ("loss", "comparison", "errors_by_range", "correlation", "importance", "branches"):
        assert rows_of(folder / f"{name}.csv")
        assert Image.open(folder / f"{name}.png").width > 500
    assert {"data", "physics", "euler_buckling", "hooke"} <= rows_of(folder / "loss.csv")[0].keys()
    assert predict_bridge(WARREN, model=folder / "model.safetensors").network.outside == ""


def test_a_classs_tests_carry_over_to_any_shape(cli):
    """This class's bridges weigh half as much again as the example's, and hold a third."""
    header, *rows = (line.split(",") for line in example("bridge_tests").read_text().splitlines()[1:])
    weaker = [[*row[:-2], str(1.5 * float(row[-2])), str(float(row[-1]) / 3)] for row in rows]
    Path("class.csv").write_text("\n".join(map(",".join, [header, *weaker])))
    summary_of(cli, "train", "--data", "class.csv", "--network", "pinn")
    kingpost = example("bridge_kingpost")
    usual, fitted = (
        predict_bridge(kingpost),
        predict_bridge(kingpost, model="results/class-pinn/model.safetensors"),
    )
    assert fitted.method == "calibrated mechanics"
    assert fitted.load.value < 0.5 * usual.load.value
    assert fitted.mass.value / usual.mass.value == pytest.approx(1.5, rel=0.1)

    Path("slip.csv").write_text(example("bridge_tests").read_text().replace("112.7", "11270"))
    result = cli("bridge", "train", "--data", "slip.csv")
    assert (result.exit_code, "bridge 1:" in result.stderr) == (2, True)
