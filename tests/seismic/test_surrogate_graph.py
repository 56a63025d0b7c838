from dataclasses import replace

import numpy as np
import pytest
import torch

from structsolve.inputs.building_file import load_building
from structsolve.inputs.examples import example
from structsolve.seismic.graph import PARTS, BuildingGraph, building_graph
from structsolve.seismic.graph_inverse import rebuild_structure
from structsolve.seismic.network.hgin import Hgin


def graph_of(name):
    return building_graph(load_building(example(name)))


def renumbered(graph, seed):
    """Returns the graph with all its nodes shuffled, and the old number of each joint."""
    random = np.random.default_rng(seed)
    orders = {kind: random.permutation(len(values)) for kind, values in graph.features.items()}
    new = np.append(np.argsort(orders["joint"]), -1)
    features = {kind: values[orders[kind]] for kind, values in graph.features.items()}
    joints = {part: new[graph.joints[part][orders[part]]] for part in PARTS}
    return BuildingGraph(features, joints, graph.settings), orders["joint"]


def test_office4_has_a_node_for_each_joint_and_part():
    counts = {kind: len(values) for kind, values in graph_of("office4").features.items()}
    # A grid of 4 × 3 lines has 12 columns, 17 beams and 6 panels a storey.
    assert counts == {"joint": 60, "column": 48, "beam": 68, "brace": 0, "wall": 0, "slab": 24}


@pytest.mark.parametrize("name", ["office4", "frame_wall6", "braced5"])
def test_rebuilt_building_has_the_same_graph(name):
    graph = graph_of(name)
    again = building_graph(rebuild_structure(renumbered(graph, 0)[0]))
    assert graph.difference(again) is None
    assert graph.digest() == again.digest()


def test_a_changed_feature_is_named():
    graph = graph_of("office4")
    columns = graph.features["column"].copy()
    columns[5, 1] *= 1.001
    changed = replace(graph, features={**graph.features, "column": columns})
    assert graph.difference(changed) == "column b"
    assert graph.digest() != changed.digest()


@pytest.mark.parametrize("name", ["frame_wall6", "braced5"])
def test_hgin_embeddings_follow_the_joints_when_renumbered(name):
    graph = graph_of(name)
    shuffled, old = renumbered(graph, 1)
    first, second = Hgin(graph, 16), Hgin(shuffled, 16)
    second.load_state_dict(first.state_dict())
    with torch.no_grad():
        assert second()[: len(old)] == pytest.approx(first()[old], abs=1e-4)
        assert first()[: len(old)].std(dim=0).max() > 0.05
