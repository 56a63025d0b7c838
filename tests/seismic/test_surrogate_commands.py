"""`train`, `predict` and `evaluate` from end to end, on a small building with very short training."""

import json
import os
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from structsolve.api.records import load_shakings
from structsolve.api.simulate import simulate
from structsolve.api.surrogate_prediction import predict_seismic
from structsolve.api.surrogate_training import Workplace, train_surrogate
from structsolve.batch.pool import Pool
from structsolve.cli.main import app
from structsolve.inputs.building_file import load_building
from structsolve.inputs.examples import example
from structsolve.learning.checkpoint import Checkpoint
from structsolve.model.motion import Scaling
from structsolve.seismic import cases
from structsolve.seismic.graph import building_graph
from structsolve.seismic.graph_inverse import rebuild_structure
from structsolve.seismic.library import load_surrogate
from tests.seismic.test_surrogate_graph import renumbered

BUILDING = """\
units: {length: m, force: kN}
materials:
  concrete: {type: concrete, fc: 30 MPa}
  steel: {type: steel, fy: 400 MPa, E: 200 GPa}
sections:
  column: {shape: rectangle, b: 0.4, h: 0.4, material: concrete, bars: {ratio: 0.02, cover: 0.05}}
  beam: {shape: rectangle, b: 0.3, h: 0.5, bars: {top: 12 cm2, bottom: 9 cm2, cover: 0.05}}
grid: {x: [0, 6], y: [0, 5]}
storeys:
  - {repeat: 2, height: 4.5, columns: column, beams: beam, slab: 0.2, load: 8 kPa}
"""
RECORD = example("sample_record")
SHORT = ["--runs", "16", "--test-runs", "3", "--jobs", "1"]


def summary_of(result):
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The building's file, its model's file, the cache, and the summary of training."""
    folder = tmp_path_factory.mktemp("trained")
    (folder / "small.yaml").write_text(BUILDING)
    arguments = ["seismic", "train", folder / "small.yaml", *SHORT, "--steps", 150, "--out", folder, "--json"]
    summary = summary_of(CliRunner().invoke(app, [str(a) for a in arguments], catch_exceptions=False))
    return folder / "small.yaml", folder / "small/train/model.safetensors", folder / "cache", summary


def test_training_writes_its_report_and_beats_the_linear_model(trained):
    _, model, _, summary = trained
    expected = {"loss.csv", "loss.png", "accuracy.csv", "drifts.csv", "histories.png", "accuracy.png"}
    assert expected <= set(os.listdir(model.parent))
    assert 1 - summary["accuracy"]["history"] < 0.6 * (1 - summary["linear_accuracy"]["history"])
    tested = {line.split(",")[1] for line in (model.parent / "accuracy.csv").read_text().splitlines()[1:]}
    assert len(tested) == 3
    assert not tested & set(load_surrogate(model).facts["earthquakes_seen"])


def test_an_interrupted_run_resumes_to_the_same_weights(trained, tmp_path, monkeypatch):
    building, _, cache, _ = trained
    monkeypatch.setattr(cases, "_engine", None)  # everything must come from the cache
    choices = {"runs": 16, "test_runs": 3, "steps": 8}
    whole = train_surrogate(building, Workplace(cache, Pool(1)), **choices).model
    for path in cache.glob("checkpoint-*"):
        path.unlink()
    monkeypatch.setattr(Checkpoint.__init__, "__defaults__", ("", 0.0))  # save after every step
    seen = []

    def advance(done, _):
        seen.append(done)
        if seen == [1, 2, 3]:
            raise KeyboardInterrupt

    place = Workplace(cache, Pool(1), lambda _: nullcontext(advance))
    with pytest.raises(KeyboardInterrupt):
        train_surrogate(building, place, **choices)
    resumed = train_surrogate(building, place, **choices).model
    assert seen[:8] == list(range(1, 9))
    assert all(np.array_equal(whole.weights[name], resumed.weights[name]) for name in whole.weights)


def test_predict_writes_what_simulate_writes(trained, cli):
    building, model, _, _ = trained
    common = (building, RECORD, "--pga", 0.15, "--json", "--no-plots", "--joint", "A1@2")
    found = summary_of(cli("seismic", "predict", *common, "--model", model))
    true = summary_of(cli("seismic", "simulate", *common))
    assert (found["method"], found["fallback"]) == ("surrogate", None)
    folders = [Path(summary["folder"]) for summary in (found, true)]
    assert sorted(os.listdir(folders[0])) == sorted(os.listdir(folders[1]))
    joints = [np.load(folder / "joints.npz")["displacements"][..., :2] for folder in folders]
    assert np.linalg.norm(joints[0] - joints[1]) < found["error_estimate"] * np.linalg.norm(joints[1])
    assert found["error_estimate"] <= 0.25


@pytest.mark.parametrize(
    ("change", "options", "reason"),
    [
        (("fc: 30", "fc: 31"), ("--pga", 0.15), "another building"),
        (("8 kPa", "7 kPa"), ("--pga", 0.15), "beam load"),
        (("", ""), ("--pga", 1e-5), "outside the tested"),
    ],
)
def test_predict_falls_back_to_the_engine_and_says_why(trained, cli, change, options, reason):
    Path("changed.yaml").write_text(BUILDING.replace(*change))
    result = cli("seismic", "predict", "changed.yaml", RECORD, *options, "--model", trained[1], "--no-plots")
    summary = json.loads(next(Path("results").rglob("summary.json")).read_text())
    assert summary["method"] == "builtin"
    assert reason in summary["fallback"]
    assert "engine ran instead" in result.stdout


def test_a_collapse_is_never_answered_by_the_network(trained, cli):
    result = cli(
        "seismic",
        "predict",
        trained[0],
        example("sample_pulse"),
        "--pga",
        6,
        "--model",
        trained[1],
        "--no-plots",
    )
    assert result.exit_code == 3
    assert "engine ran instead" in result.stderr
    assert "collapsed" in result.stderr


def test_units_and_numbering_do_not_change_a_prediction(trained, tmp_path):

    (tmp_path / "newtons.yaml").write_text(BUILDING.replace("force: kN", "force: N"))
    graph, old = renumbered(building_graph(load_building(tmp_path / "newtons.yaml")), 3)
    first, second = (
        predict_seismic(building, RECORD, model=trained[1], scaling=Scaling(pga=0.15))[0].response
        for building in (trained[0], rebuild_structure(graph))
    )
    assert first.method == second.method == "surrogate"
    assert second.joints() == pytest.approx(first.joints()[:, old], abs=1e-7)


def test_evaluate_scores_runs_that_predict_would_decline(trained, cli):
    building, model, _, _ = trained
    result = cli(
        "seismic", "evaluate", building, RECORD, "--pga", 1e-5, "--model", model, "--json", "--no-plots"
    )
    accuracy = summary_of(result)["accuracy"]
    assert accuracy["answered"] == 0
    assert accuracy["history"] < 0.999  # the engine's own answer would score 1


def test_the_papers_network_trains_saves_and_predicts_from_the_ground_alone(trained, cli):
    building, _, cache, _ = trained
    options = (
        "--architecture",
        "paper",
        "--size",
        "s16",
        "--steps",
        2,
        "--cache",
        cache,
        "--no-plots",
        "--json",
    )
    summary = summary_of(cli("seismic", "train", building, *SHORT, *options))
    assert summary["accuracy"]["answered"] == 0  # two steps teach nothing, and the model knows it
    model = load_surrogate(Path(summary["folder"], "model.safetensors"))
    ground = np.sin(np.arange(300)[:, None] * [0.1, 0.2])
    assert model.respond([ground])[0][0].std() > 0


def write_event(path, building, record, pga, columns):
    """Simulate a building and keep some of its floors' histories, as sensors would."""

    response = simulate(building, load_shakings([record], scaling=Scaling(pga=pga))[0])
    table = {"time": response.time, "ground_x [m/s2]": response.ground[:, 0]}
    table |= {
        "ax_2 [m/s2]": response.absolute_accelerations[:, 1, 0],
        "ux_2 [mm]": 1000 * response.floors[:, 1, 0],
    }
    table = {name: table[name] for name in table if name.split()[0] in ("time", "ground_x", *columns)}
    path.parent.mkdir(exist_ok=True)
    np.savetxt(
        path, np.column_stack(list(table.values())), delimiter=",", header=",".join(table), comments=""
    )


def test_one_events_accelerations_update_a_model(trained, cli):
    building, model, _, _ = trained
    Path("real.yaml").write_text(BUILDING.replace("8 kPa", "4 kPa"))  # lighter than its drawings say
    write_event(Path("first/event.csv"), "real.yaml", "generated:1:7", 0.15, ["ax_2"])
    write_event(Path("next/event.csv"), "real.yaml", RECORD, 0.15, ["ux_2"])
    quick = ("--json", "--no-plots")
    update = cli(
        "seismic", "train", building, "--start", model, "--histories", "first", "--steps", 80, *quick
    )
    updated = Path(summary_of(update)["folder"], "model.safetensors")
    before, after = (
        1
        - summary_of(cli("seismic", "evaluate", building, "--histories", "next", "--model", m, *quick))[
            "accuracy"
        ]["history"]
        for m in (model, updated)
    )
    assert after < before / 2
    again = cli("seismic", "train", building, "--start", updated, "--histories", "next")
    assert (again.exit_code, updated.exists()) == (2, True)


def test_a_new_model_learns_from_histories_split_by_earthquake(trained, cli):
    for seed in range(3):
        write_event(Path(f"events/{seed}.csv"), trained[0], f"generated:1:{seed}", 0.1, ["ux_2", "ax_2"])
    write_event(Path("events/again.csv"), trained[0], "generated:1:0", 0.2, ["ux_2"])
    summary = summary_of(cli("seismic", "train", trained[0], "--histories", "events", "--steps", 3, "--json"))
    assert (summary["training_runs"], summary["validation_runs"], summary["accuracy"]["runs"]) == (2, 1, 1)
    Path("events/2.csv").unlink()
    refused = cli("seismic", "train", trained[0], "--histories", "events")
    assert refused.exit_code == 2
    assert "2 different earthquakes" in refused.stderr


def test_sensors_on_one_floor_teach_the_other(trained, cli):
    building, _, cache, _ = trained
    Path("sensors.csv").write_text("joint\nA1@2\nB2@2\n")
    options = ("--sensors", "sensors.csv", "--steps", 40, "--cache", cache, "--no-plots", "--json")
    summary = summary_of(cli("seismic", "train", building, *SHORT, *options))
    assert summary["observed_joints"] == 2
    assert summary["accuracy"]["history"] > summary["linear_accuracy"]["history"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("train", "--observe", "10"), "between 0 and 1"),
        (("train", "--size", "S64"), "--architecture paper"),
        (("train", "--histories", "a", "--records", "b"), "Give one"),
        (("train", "--records", "nowhere"), "nowhere"),
        (("evaluate", example("office4")), "either records"),
        (("evaluate", example("office4"), RECORD, "--ladder", "--pga", "1"), "set the shaking"),
        (("predict", example("office4"), RECORD, "--model", RECORD), "not a seismic model"),
        (("predict", example("office4"), RECORD, "--model", "missing"), "no such file"),
    ],
)
def test_bad_input_is_refused(cli, arguments, message):
    result = cli("seismic", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
