"""Training every layer. Runs are short, since each epoch costs the same whatever the frame."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from structsolve.api.frame import load_frame, solve_frame
from structsolve.frame.adam import train_frame
from structsolve.frame.adam.conditions import JointConditions
from structsolve.frame.adam.coupled import CoupledNetworks
from structsolve.frame.adam.fit import Fitter
from structsolve.frame.adam.loss import FrameLoss
from structsolve.frame.adam.networks import COLLOCATION, LINEAR, QUADRATIC, TANH, rod_activations
from structsolve.frame.adam.scope import smooth_statement
from structsolve.frame.adam.weights import weigh
from structsolve.frame.comparison import differences
from structsolve.frame.solve import solve_structure
from structsolve.mechanics.plane.joints import Joints
from structsolve.mechanics.plane.mesh import first_mesh
from structsolve.mechanics.plane.pieces import Conditions
from structsolve.mechanics.plane.properties import MemberProperties
from structsolve.model.errors import InputError
from structsolve.model.training import LossWeights, Training
from tests.frame.frames import CONFIGS, EI, beam, frame, random_frame, saved, structure, table

SIMPLE = {"A": "pinned", "B": "roller"}
EVEN = [{"member": "AB", "q": -1000}]


def stated(model):
    statement = smooth_statement(MemberProperties(model), first_mesh(model), Conditions())
    return statement, JointConditions(Joints(model, statement.mesh), statement.mesh)


def untrained(model, training, seed=0):
    return CoupledNetworks(FrameLoss(*stated(model), np.eye(1), None), training, seed)


def test_command_draws_the_shear_jump_and_writes_the_history(cli):
    content = beam(4, SIMPLE, loads=[{"member": "AB", "force": -5e4, "at": 2}])
    assert cli("frame", saved(content), "--optimizer", "adam", "--seed", 7, "--no-plots").exit_code == 0
    before, after = (row for row in table("results/case/members.csv") if row["x"] == 2)
    assert (before["V"], after["V"], after["M"]) == pytest.approx((2.5e4, -2.5e4, 5e4), rel=1e-5)
    assert after["w"] == pytest.approx(-5e4 * 4**3 / (48 * EI), rel=1e-5)
    first, *_, last = table("results/case/loss.csv")
    assert all(last[term] < 1e-8 * first[term] for term in ("total", "physics", "boundary", "coupling"))
    assert json.loads(Path("results/case/summary.json").read_text())["seed"] == 7


def test_frame_with_a_bit_of_everything_matches_the_reference():
    content = random_frame(1) | {"analysis": {"shear_deformation": True}}
    forces, imposed = content["loads"][:5], content["loads"][5:]
    content |= {"loads": {"f": forces, "i": imposed}, "combinations": {"both": {"f": 1.5, "i": -0.9}}}
    model = structure(content)
    result, reference = train_frame(model, seed=3), solve_structure(model, "fem")
    assert max(differences(result, reference).values()) < 1e-4
    own, other = result.case("both"), reference.case("both")
    assert own.displacements == pytest.approx(other.displacements, abs=1e-4 * abs(other.displacements).max())


def test_second_order_sway_matches_closed_form():
    k = 0.25  # half of the buckling load is k = 0.28
    loads = {"dead": [{"node": "B", "fx": -EI * k**2 / 2, "fy": 500}]}
    content = beam(4, {"A": "fixed"}, loads=loads, combinations={"c": {"dead": 2}}, analysis={"order": 2})
    result = solve_frame(structure(content), optimizer="adam")
    assert list(result.cases) == ["c"]
    assert result.displacement("B").uy == pytest.approx(
        1000 * (np.tan(4 * k) - 4 * k) / (EI * k**3), rel=1e-5
    )


def test_determinate_beam_takes_no_force_from_heat_settlement_or_a_load_on_its_support():
    loads = {
        "heat": [{"member": "AB", "temperature": {"top": 0, "bottom": 20}}],
        "sunk": [{"support": "B", "uy": -0.01}],
        "held": [{"node": "A", "fy": 5}],
        "none": [{"node": "B", "fx": 0}],
    }
    seen = []
    model = structure(beam(5, SIMPLE, loads=loads))
    result = train_frame(model, progress=lambda *counts: seen.append(counts))
    assert max(differences(result, solve_structure(model, "fem")).values()) < 1e-4
    assert not any(case.end_forces.any() for case in result.cases.values())
    assert result.along("AB", 2.5, "heat")["w"] == pytest.approx(-1e-5 * 20 / 0.2 * 5**2 / 8, rel=1e-5)
    assert result.reaction("A", "held").fy == -5
    assert seen[0] == (1, 600) and seen[-1] == (result.history.steps[-1],) * 2


def test_each_member_gets_the_simplest_rod_network():
    assert rod_activations(stated(load_frame(CONFIGS / "two_hinged_frame.yaml"))[0]).tolist() == [
        QUADRATIC,
        LINEAR,
        LINEAR,
    ]
    rising = beam(4, SIMPLE, loads=[{"member": "AB", "q": [0, 1], "direction": "axial"}])
    assert rod_activations(stated(structure(rising))[0]).tolist() == [TANH]


@pytest.mark.parametrize(
    ("name", "precondition"), [("tapered_cantilever", True), ("two_hinged_frame", False)]
)
def test_every_layer_is_trained_and_a_seed_repeats(name, precondition):
    model = load_frame(CONFIGS / f"{name}.yaml")
    training = Training(epochs=5, lbfgs=0, precondition=precondition)
    first, again, other = (
        Fitter(training, seed, 1, None).fit(stated(model)[0], np.eye(1)).state_dict() for seed in (0, 0, 1)
    )
    for key, start in untrained(model, training).state_dict().items():
        assert (first[key] - start).abs().max() > 1e-4, key
        assert torch.equal(first[key], again[key]) and not torch.equal(first[key], other[key])


def test_slopes_are_the_derivatives_of_the_outputs():
    coupled = untrained(load_frame(CONFIGS / "two_hinged_frame.yaml"), Training(precondition=False))
    values, slopes, _ = coupled(torch.from_numpy(np.append(COLLOCATION, [0.3 - 1e-5, 0.3 + 1e-5])))
    assert torch.allclose((values[..., -1] - values[..., -2]) / 2e-5, slopes[..., 30], atol=1e-7)


def test_automatic_weights_do_not_depend_on_the_size_of_loads_or_stiffness():
    def first_losses(scale):
        content = random_frame(0) | {"analysis": {}, "supports": {"A": "fixed", "D": "pinned", "F": "pinned"}}
        content["members"] = {name: {"nodes": list(name), "section": "plain"} for name in content["members"]}
        content["materials"]["steel"]["E"] *= scale
        content["loads"] = [{"node": "B", "fx": scale**2}, {"member": "BC", "q": scale**2}]
        return [term.item() for term in untrained(structure(content), Training()).terms().values()]

    assert first_losses(1e-3) == pytest.approx(first_losses(1), rel=1e-5)


def test_a_weight_by_hand_scales_its_own_conditions():
    statement, conditions = stated(load_frame(CONFIGS / "t_structure.yaml"))
    even = weigh(statement, conditions, LossWeights()).conditions
    # Three ends meet at B. A and D are fixed, and C is pinned, so its moment is a condition too.
    counts = {
        "rod_boundary": 3,
        "beam_boundary": 7,
        "displacement": 6,
        "rotation": 3,
        "force": 2,
        "moment": 1,
    }
    for name, count in counts.items():
        ratios = weigh(statement, conditions, LossWeights(**{name: 4})).conditions / even
        assert sorted(ratios.round(9)) == [1] * (len(even) - count) + [2] * count, name


def test_training_block_is_read():
    block = {"Neurons": 30, "schedule": "Cyclic", "precondition": "no", "weights": {"force": "4.4e6"}}
    read = structure(beam(4, SIMPLE, loads=EVEN, training=block)).analysis.training
    assert read == replace(
        Training(30), schedule="cyclic", precondition=False, weights=LossWeights(force=4.4e6)
    )
    assert (
        structure(beam(4, SIMPLE, loads=EVEN, training={"weights": "auto"})).analysis.training == Training()
    )


@pytest.mark.parametrize(
    "block",
    [
        {"neurons": 0},
        {"epochs": 1e9},
        {"schedule": "fast"},
        {"weights": 5},
        {"weights": {"beam": 0}},
        {"lr": 1},
    ],
)
def test_bad_training_block_is_refused(block):
    with pytest.raises(InputError, match=f"training.{next(iter(block))}"):
        structure(beam(4, SIMPLE, loads=EVEN, training=block))


def test_a_miss_exits_3_with_the_history_and_no_results(cli):
    content = beam(4, SIMPLE, loads=EVEN, training={"epochs": 10, "lbfgs": 0, "schedule": "cyclic"})
    run = cli("frame", saved(content), "--optimizer", "adam", "--no-plots")
    assert run.exit_code == 3 and "reference solver" in run.stderr
    assert len(table(next(Path("results").rglob("loss.csv")))) == 10
    assert not list(Path("results").rglob("members.csv"))


def chain(count):
    members = {f"m{i}": {"nodes": [f"n{i}", f"n{i + 1}"]} for i in range(count)}
    nodes = {f"n{i}": [i, 0] for i in range(count + 1)}
    return frame(nodes, members, {"n0": "fixed"}, loads=[{"node": "n1", "fy": 1}])


@pytest.mark.parametrize(
    ("content", "word"),
    [
        (beam(4, SIMPLE, loads=EVEN, analysis={"buckling": 1}), "buckling"),
        (beam(4, SIMPLE, analysis={"modes": 1}), "modes"),
        (beam(4, SIMPLE, loads={f"c{i}": EVEN for i in range(13)}), "12 load cases"),
        (beam(4, SIMPLE, loads=[{"member": "AB", "force": 1, "at": i / 100} for i in range(300)]), "200"),
        (chain(201), "200"),
        (chain(41) | {"training": {"neurons": 50}}, "at most 40"),
    ],
)
def test_what_adam_cannot_do_exits_2(cli, content, word):
    run = cli("frame", saved(content), "--optimizer", "adam")
    assert run.exit_code == 2 and word in run.stderr and "--optimizer adam" in run.stderr
