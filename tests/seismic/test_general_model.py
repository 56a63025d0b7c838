"""The model for any building: its generator, its traits, its training and the bundled one."""

import json
from pathlib import Path

import numpy as np
import pytest

from structsolve import Scaling, predict_seismic, simulate
from structsolve.api import general_training
from structsolve.inputs.examples import example
from structsolve.mechanics.nonlinear.engine import Engine
from structsolve.seismic.blank import blank_model
from structsolve.seismic.general.population import SYSTEMS, sample_building
from structsolve.seismic.surrogate import Design
from tests.engine.building_files import document, loaded, misfit, storey, written

RECORD = example("sample_record")


def traits(structure):
    return blank_model(structure, Design("general"), "").weights["traits"]


def test_the_generator_is_seeded_and_spans_every_kind():
    samples = [sample_building(5, index) for index in range(150)]
    assert samples[7] == sample_building(5, 7) != sample_building(6, 7)
    assert {sample.system for sample in samples} == set(SYSTEMS)
    assert {len(sample.document["storeys"]) for sample in samples} == set(range(2, 13))
    faults = {name for sample in samples for name in sample.irregularities}
    assert faults == {"L plan", "setback", "soft storey", "one-sided"}


@pytest.mark.parametrize("index", range(8))
def test_generated_buildings_stand_and_have_a_designed_strength(tmp_path, index):
    structure = loaded(tmp_path, sample_building(5, index).document)
    shear = Engine(structure).pushover("x", 0.015, 10).forces[:, :, 0].sum(axis=1).max()
    assert 0.06 < shear / (9.81 * structure.building.floors.mass.sum()) < 1.2


def test_resistance_of_steel_cantilevers_is_elastic_and_then_plastic(tmp_path):
    posts = storey(height=2, columns="post", beams="none", slab=0, load="0.1 kPa")
    section = {"post": {"shape": "rectangle", "b": 0.1, "h": 0.2}}
    structure = loaded(tmp_path, document([posts], sections=section, hardening=1e-4, density="0 kg/m3"))
    sways = [0.002, *np.linspace(0.02, 0.16, 8)]
    forces = Engine(structure).resistance(np.outer(sways, [1, 0, 0]))[:, 0]
    assert forces[0] == pytest.approx(4 * 3 * 200e9 * 0.2 * 0.1**3 / 12 / 2**3 * 0.002, rel=0.01)
    assert forces[-1] == pytest.approx(4 * 400e6 * 0.2 * 0.1**2 / 4 / 2, rel=0.05)


def test_traits_swap_when_x_and_y_do(tmp_path):
    grids = [{"x": [0, 6, 11], "y": [0, 4]}, {"y": [0, 6, 11], "x": [0, 4]}]
    first, second = (traits(loaded(tmp_path, document([storey(repeat=3)], grid=grid))) for grid in grids)
    assert first.reshape(3, 2, 2, -1)[:, ::-1] == pytest.approx(second.reshape(3, 2, 2, -1), abs=5e-3)
    assert np.abs(first - second).max() > 0.05


def test_the_bundled_model_answers_for_a_building_written_by_hand(tmp_path):
    lighter = {"shape": "rectangle", "b": 0.3, "h": 0.5, "bars": {"top": "12 cm2", "bottom": "8 cm2"}}
    content = document(
        [storey(repeat=5)], sections={"beam": lighter}, grid={"x": [0, 5, 11], "y": [0, 6, 12]}
    )
    building, scaling = loaded(tmp_path, content), Scaling(pga=0.25)
    answer = predict_seismic(building, RECORD, scaling=scaling)[0]
    assert (answer.response.method, answer.refusal) == ("surrogate", None)
    assert misfit(answer.response.floors, simulate(building, RECORD, scaling=scaling).floors) < answer.error


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (document([storey()]), "number of storeys"),
        (document([storey(repeat=3)], supports="pinned"), "pinned supports"),
        (document([storey(repeat=3)], damping=0.15), "damping"),
    ],
)
def test_a_strange_building_goes_to_the_engine(tmp_path, content, reason):
    answer = predict_seismic(loaded(tmp_path, content), "generated:1", scaling=Scaling(pga=0.05))[0]
    assert answer.response.method == "builtin"
    assert reason in answer.refusal


def test_training_starts_from_the_general_model_and_serves_that_building_alone(cli, tmp_path):
    own = written(tmp_path, document([storey(repeat=3)]), "own.yaml")
    other = written(tmp_path, document([storey(repeat=3, load="5 kPa")]), "other.yaml")
    quick = ("--no-plots", "--json", "--jobs", 1)
    run = cli(
        "seismic", "train", own, "--start", "general", "--runs", 8, "--test-runs", 3, "--steps", 10, *quick
    )
    summary = json.loads(run.stdout)
    assert summary["accuracy"]["history"] > 0.7 > summary["linear_accuracy"]["history"]
    model = Path(summary["folder"], "model.safetensors")
    run = cli("seismic", "predict", other, RECORD, "--pga", 0.1, "--model", model, *quick)
    assert "another building" in json.loads(run.stdout)["fallback"]


def test_train_general_writes_a_model_that_predict_takes(cli, monkeypatch):
    monkeypatch.setattr(general_training, "_VALIDATED", 1)
    monkeypatch.setattr(general_training, "_TESTED", 1)
    run = cli("seismic", "train-general", "--buildings", 4, "--steps", 3, "--jobs", 1, "--no-plots", "--json")
    summary = json.loads(run.stdout)
    assert summary["accuracy"]["all"]["network"]["runs"] == 3
    model = Path(summary["folder"], "model.safetensors")
    run = cli("seismic", "predict", "office4", RECORD, "--model", model, "--no-plots", "--json")
    assert "general model" in json.loads(run.stdout)["fallback"]  # four buildings span very little
