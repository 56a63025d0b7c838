"""The two networks, their constraints, their data and the bundled weights."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from structsolve.api.bridge import bundled_model
from structsolve.bridge.capacity import capacity
from structsolve.bridge.networks.features import columns, parameter_rows, polynomial_terms
from structsolve.bridge.networks.fitting import split_and_augment
from structsolve.bridge.networks.frozen import Recipe
from structsolve.bridge.networks.hand_formulas import hand_load, hand_mass, layout
from structsolve.bridge.networks.network import BridgeNetwork
from structsolve.bridge.networks.samples import Samples, augmented
from structsolve.bridge.networks.simulation import simulate_designs
from structsolve.bridge.networks.trained import read_trained_model
from structsolve.inputs.bridge_table import read_load_tests
from structsolve.inputs.examples import example
from structsolve.learning.model_file import ModelFile, read_model_file
from structsolve.model.bridge import Strand
from structsolve.model.bridge_frame import LOAD_CASE, skeleton_of
from structsolve.model.bridge_results import scores
from structsolve.model.bridge_trusses import TRUSS_TYPES, Design
from structsolve.model.errors import InputError

TESTS = Samples.from_tests(read_load_tests(example("bridge_tests")))
RECIPES = [Recipe(name, published) for name in ("pikan", "pinn") for published in (False, True)]


def random_network(recipe):
    torch.manual_seed(0)
    network = BridgeNetwork(recipe)
    network.standardise(TESTS)
    torch.nn.init.normal_(network.layers.head[-1].weight, std=0.2)
    network(*network.tensors(TESTS.rows))  # moves the batch statistics off their defaults
    return network.eval()


def test_the_papers_polynomial_expansion():
    assert polynomial_terms(np.array([[2.0, 3.0]])).tolist() == [[2, 3, 4, 6, 9, 8, 27]]


@pytest.mark.parametrize("recipe", RECIPES)
def test_numpy_gives_torchs_answers(recipe):
    network = random_network(recipe)
    expected = network(*network.tensors(TESTS.rows))[:, :5].exp().detach().numpy()
    assert network.frozen().predict(TESTS.rows) == pytest.approx(expected, rel=1e-4)  # float32


@pytest.mark.parametrize(("name", "count"), [("pikan", 8), ("pinn", 3)])
def test_every_constraint_reaches_the_weights_and_has_no_dimension(name, count):
    network = random_network(Recipe(name))
    # The strength limit is idle in a bridge that buckles first, so a stocky one joins the slender ones.
    rows = np.vstack([TESTS.rows, parameter_rows([Design("warren", 0.3, 0.08, 5, 0.08, 40, 3, 30, 4)])])
    inputs, beams = network.tensors(rows)
    residuals = network.residuals(network(inputs, beams), beams)
    assert len(residuals) == count
    for residual in residuals.values():
        (gradient,) = torch.autograd.grad(
            residual.square().sum(), network.layers.head[0].weight, retain_graph=True
        )
        assert gradient.abs().max() > 1e-6

    # The same bridges in other units of length and force. Gravity keeps its value, so weights stay weights.
    metre, newton = 39.37, 0.2248
    design = columns(rows)
    for column in (design.span, design.height, design.width, design.diameter):
        column *= metre
    design.elastic_modulus[:] *= newton / metre**2
    design.strength[:] *= newton / metre**2
    design.density[:] *= newton / metre**3
    inputs, beams = network.tensors(rows)
    for key, residual in network.residuals(network(inputs, beams), beams).items():
        assert residual.detach() == pytest.approx(residuals[key].detach(), abs=1e-4)


@pytest.mark.parametrize("truss_type", TRUSS_TYPES)
@pytest.mark.parametrize("panels", [3, 6])
def test_hand_formulas_agree_with_a_slender_frame(truss_type, panels):
    design = Design(truss_type, 0.6, 0.17, panels, 0.08, 5, 4, 3, 2, Strand(diameter=1e-4))
    bridge, row = design.bridge(), columns(parameter_rows([design]))
    assert hand_mass(row)[0] == pytest.approx(skeleton_of(bridge).mass(bridge), rel=1e-12)
    plane = replace(bridge, bracing="struts")
    axial = np.abs(capacity(plane, skeleton_of(plane)).statics.axial[LOAD_CASE, : len(bridge.groups)])
    largest = [axial[np.array(bridge.groups) == group].max() for group in ("top", "bottom", "web")]
    assert layout(row).forces[:, 0] == pytest.approx(largest, rel=1e-3)


def test_augmented_copies_follow_the_physics_and_stay_with_their_parent():
    copies = augmented(TESTS[:1], 50, np.random.default_rng(0))
    ratios = copies.targets[:, 1] / hand_load(columns(copies.rows))
    assert np.log(ratios).std() < 0.2 * np.log(copies.targets[:, 1]).std()

    sides = split_and_augment(TESTS, seed=0)
    assert sum(map(len, sides)) == 100
    # The type, the panels and the strands are not varied, and tell these parents apart.
    first, second = ({tuple(row) for row in side.rows[:, [0, 3, 5, 6, 7, 8]]} for side in sides)
    assert (len(first), len(second), first & second) == (12, 3, set())


@pytest.fixture(scope="module")
def unseen():
    return simulate_designs(150, seed=987)


@pytest.mark.parametrize("name", ["pikan", "pinn"])
def test_bundled_networks_on_fresh_designs(name, unseen):
    named = ~columns(unseen.samples.rows).is_kind("manual")
    samples, builds = unseen.samples[named], unseen.builds[named]
    value, low, high = bundled_model(name).estimates(samples.rows)[:, :2].transpose(2, 0, 1)
    assert scores(samples.targets[:, 0], value[:, 0]).r2 > 0.995
    assert scores(samples.targets[:, 1], value[:, 1]).r2 > 0.98
    # Three standard errors of a share of 150.
    assert ((low <= builds) & (builds <= high)).mean(axis=0) == pytest.approx([0.9, 0.9], abs=0.074)


def test_a_model_whose_weights_do_not_fit_is_refused(tmp_path):
    path = tmp_path / "model.safetensors"
    path.write_bytes(bundled_model("pinn").to_bytes())
    saved = read_model_file(path, "bridge model", 1)
    ModelFile(saved.kind, 1, {**saved.metadata, "recipe": {"network": "pikan"}}, saved.arrays).save(path)
    with pytest.raises(InputError, match="Train it again"):
        read_trained_model(path)
