"""Selection and straightening on exact evidence, where the truth is known in closed form."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from structsolve.bridge.vision.evidence import Evidence, View
from structsolve.bridge.vision.geometry import crossings, mechanisms
from structsolve.bridge.vision.marker import MARKER_SIDE, span_from_marker
from structsolve.bridge.vision.network import MEMBER
from structsolve.bridge.vision.selection import Graph, select_truss
from structsolve.bridge.vision.straighten import straighten
from structsolve.bridge.vision.symmetry import find_mirror, partners
from structsolve.bridge.vision.synthetic.camera import Scene, Shot, aim
from structsolve.bridge.vision.synthetic.layouts import random_layout
from structsolve.bridge.vision.targets import target_maps
from structsolve.model.truss_picture import Picture, transformed

PRATT = np.array([(0, 0), (0.25, 0), (0.5, 0), (0.75, 0), (1, 0), (0.25, 0.22), (0.5, 0.22), (0.75, 0.22)])
BARS = np.array(
    [(0, 1), (1, 2), (2, 3), (3, 4), (0, 5), (5, 6), (6, 7), (4, 7), (1, 5), (2, 6), (3, 7), (2, 5), (2, 7)]
)
BLANK = Picture(np.zeros((800, 1200, 3), np.uint8), (1200, 800))
PIXEL_NOISE = np.tile(np.eye(2), (len(PRATT), 1, 1))
TO_CELLS = np.array([[0.25, 0, -0.375], [0, 0.25, -0.375], [0, 0, 1]])
views = st.builds(
    Shot,
    st.just(BLANK.size),
    yaw=st.floats(-30, 30),
    pitch=st.floats(-5, 25),
    roll=st.floats(-8, 8),
    distance=st.floats(1, 2.5),
)


def photographed(shot, points=PRATT, members=BARS):
    camera = aim(np.random.default_rng(0), shot, points)
    near = camera.project(points)
    far = camera.project(np.column_stack([points, np.full(len(points), -0.15)]))
    return camera, Graph(near, far - near, members, np.ones(len(members)))


def maps_of(joints, members):
    return target_maps(Scene(np.zeros((384, 640, 3), np.uint8), joints, members, twins=joints))


def pairs(members):
    return {frozenset(member) for member in members.tolist()}


def chosen(maps, joints):
    graph = select_truss(Evidence([View(maps, TO_CELLS)]), lambda bars: np.zeros(len(bars)))
    gaps = np.linalg.norm(graph.joints[:, None] - joints, axis=2)
    assert gaps.min(1).max() < 0.05
    return pairs(gaps.argmin(1)[graph.members])


@given(views, st.permutations(range(8)))
def test_straightening_recovers_the_shape_in_any_view_and_numbering(shot, order):
    points = PRATT[order]
    _, graph = photographed(shot, points, np.argsort(order)[BARS])
    found, homography = straighten(graph, PIXEL_NOISE, BLANK)
    # The lens is unknown, so its prior pulls a little: 0.002 is 1% of the height.
    assert found == pytest.approx(points, abs=0.002)
    assert transformed(homography, graph.joints) == pytest.approx(points, abs=0.002)


def test_straightening_leaves_an_irregular_drawing_irregular():
    points = PRATT + np.array(
        [(0, 0), (0.05, 0), (0.07, 0), (0, 0), (0, 0), (-0.04, 0.05), (0, 0.03), (0.05, -0.06)]
    )
    pixels = [100, 600] + points * [1000, -1000]
    found, _ = straighten(Graph(pixels, 0 * pixels, BARS, np.ones(len(BARS))), PIXEL_NOISE, BLANK)
    assert found == pytest.approx(points, abs=0.002)


@given(views)
def test_mirror_partners_are_found_in_perspective(shot):
    joints = photographed(shot)[1].joints
    assert partners(joints, find_mirror(joints, BARS)).tolist() == [4, 3, 2, 1, 0, 7, 6, 5]


@given(st.integers(0, 10**6))
def test_exact_maps_give_back_any_layout(seed):
    rng = np.random.default_rng(seed)
    layout = random_layout(rng)
    joints = aim(rng, Shot((640, 384), 0.9, distance=50, cropped=True), layout.points).project(layout.points)
    assert chosen(maps_of(joints, layout.members), joints) == pairs(layout.members)


def test_symmetry_restores_a_faint_member_but_invents_none():
    joints = [40, 300] + PRATT * [560, -560]
    whole, without = maps_of(joints, BARS), maps_of(joints, BARS[:-1])
    faint = without.copy()
    faint[MEMBER] += 0.15 * (whole - without)[MEMBER]
    assert chosen(faint, joints) == pairs(BARS)
    assert chosen(without, joints) == pairs(BARS[:-1])


def test_mechanisms_and_crossings_of_a_square():
    square = np.array([(0.0, 0), (1, 0), (1, 1), (0, 1)])
    bars = np.array([(0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (1, 3)])
    assert [mechanisms(square, bars[:count]) for count in (4, 5, 6)] == [1, 0, 0]
    assert np.argwhere(crossings(square, bars)).tolist() == [[4, 5], [5, 4]]


def test_marker_gives_the_span_upright_but_not_lying_on_the_table():
    camera, graph = photographed(Shot(BLANK.size, yaw=12, pitch=20))
    homography = straighten(graph, PIXEL_NOISE, BLANK)[1]
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * MARKER_SIDE / 0.6 + [1.05, 0]
    assert span_from_marker(camera.project(square), homography) == pytest.approx(0.6, rel=0.01)
    assert span_from_marker(camera.project(np.insert(square, 1, 0, axis=1)), homography) is None
