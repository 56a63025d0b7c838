"""The 3D frame and the bridge's limits, against closed forms and independent solvers."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from structsolve.bridge.as_built import _bowed_limit
from structsolve.bridge.assessment import assess
from structsolve.bridge.capacity import capacity
from structsolve.bridge.optimiser import optimise
from structsolve.inputs.bridge_file import read_bridge
from structsolve.inputs.examples import example
from structsolve.mechanics.space_frame import SpaceFrame
from structsolve.model.bridge import Bridge, Glue, Strand, Truss
from structsolve.model.bridge_frame import LOAD_CASE, WEIGHT_CASE, bridge_structure, skeleton_of
from structsolve.model.bridge_trusses import TRUSS_TYPES, Design
from structsolve.model.errors import NoAnswerError
from structsolve.model.loads import JOINT, Loads
from structsolve.model.material import Material
from structsolve.model.section import Section
from structsolve.model.structure import Members, Nodes, Structure, Supports
from structsolve.model.units import GRAVITY, Units

WARREN = Design("warren", 0.5, 0.12, 5, 0.08, 4, 4, 4, 4)
EI, LENGTH = 2e9 * 1e-9, 0.7

counts = st.integers(1, 12)
bridges = st.builds(
    Design,
    st.sampled_from(TRUSS_TYPES),
    st.floats(0.3, 0.6),
    st.floats(0.06, 0.2),
    st.integers(2, 7),
    st.floats(0.05, 0.1),
    *[counts] * 4,
).map(Design.bridge)


def rod(pieces, foot, head):
    """A rod along x with 1 N across its head. `foot` and `head` mark the held freedoms."""
    names = tuple(map(str, range(pieces + 1)))
    ends, first = np.column_stack([np.arange(pieces), np.arange(pieces) + 1]), np.zeros(pieces, dtype=int)
    joints = np.zeros(1, JOINT)
    joints["node"], joints["value"][:, 1] = pieces, 1.0
    return Structure(
        title="",
        units=Units(),
        nodes=Nodes(names, np.outer(np.linspace(0, LENGTH, pieces + 1), (1, 0, 0))),
        members=Members.rigid(names[1:], ends, first, first),
        sections=(Section("rod", "given", {"A": 1e-4, "I": 1e-9, "depth": 0.01}),),
        materials=(Material("rod", 2e9, 8e8, 1000.0, None, 1e7),),
        supports=Supports(np.array([0, pieces]), np.where([foot, head], np.inf, 0.0), np.zeros(2)),
        loads=Loads(cases=("load",), joints=joints),
    )


CLAMPED, FREE, PINNED, GUIDED = [1] * 6, [0] * 6, [0, 1, 1, 0, 0, 0], [0, 1, 1, 1, 1, 1]


@pytest.mark.parametrize("pieces", [1, 3])
@pytest.mark.parametrize(
    ("foot", "head", "root"),
    [
        (CLAMPED, FREE, math.pi / 2),
        ([1, 1, 1, 1, 0, 0], PINNED, math.pi),
        (CLAMPED, PINNED, 4.493409458),  # tan x = x
        (CLAMPED, GUIDED, 2 * math.pi),
    ],
)
def test_eulers_four_columns(pieces, foot, head, root):
    buckling = SpaceFrame(rod(pieces, foot, head)).buckling(np.zeros(pieces), -np.ones(pieces))
    assert buckling.factor == pytest.approx(root**2 * EI / LENGTH**2, rel=1e-6)


def test_cantilever():
    statics = SpaceFrame(rod(2, CLAMPED, FREE)).statics()
    assert statics.displacements[0, 2, 1] == pytest.approx(LENGTH**3 / (3 * EI), rel=1e-10)
    assert statics.moments[0, 0] == pytest.approx([LENGTH, LENGTH / 2], rel=1e-10)


def test_mass_by_hand():
    # Each truss: 400 + 2 × 250 mm round the outside and a 150 mm post; 4 struts; a brace on each outer face.
    trusses = 2 * (4 * 0.4 + 12 * 0.5 + 4 * 0.15)
    bracing = 4 * (4 * 0.08 + 2 * math.hypot(0.2, 0.08) + 2 * math.hypot(0.25, 0.08))
    bridge = read_bridge(example("bridge_kingpost"))
    assert assess(bridge).mass.value == pytest.approx(1.1 * 3.9e-3 * (trusses + bracing), rel=1e-12)
    weighed = replace(bridge, glue=Glue(mass=0.02))
    assert assess(weighed).mass.value == pytest.approx(3.9e-3 * (trusses + bracing) + 0.02, rel=1e-12)


def test_slender_members_carry_the_forces_of_the_method_of_joints():
    bridge = replace(read_bridge(example("bridge_kingpost")), bracing="struts", strand=Strand(diameter=2e-4))
    axial = capacity(bridge, skeleton_of(bridge)).statics.axial[LOAD_CASE]
    # Rigid joints change them by about (thickness / length)².
    assert axial[:5] == pytest.approx([1 / 3, 1 / 3, -5 / 12, -5 / 12, 1 / 2], rel=2e-4)


@pytest.mark.parametrize("name", ["Howe", "unbraced Warren"])
def test_forces_and_buckling_match_independent_solvers(name):
    pytest.importorskip("Pynite")
    pytest.importorskip("openseespy.opensees")
    from benchmarks import bridge_solvers as peers

    bridge = peers.BRIDGES[name]
    structure = bridge_structure(bridge, skeleton_of(bridge))
    for ours, theirs in zip(
        peers.ours(structure, buckling=False), peers.opensees_forces(structure), strict=True
    ):
        assert ours == pytest.approx(theirs, abs=1e-9 * np.abs(theirs).max())
    # Six cubic elements a member are too stiff by up to 0.1%.
    assert peers.ours(structure, buckling=True) == pytest.approx(peers.pynite_buckling(structure), rel=2e-3)


@given(bridges)
def test_the_table_carries_the_load_and_the_weight(bridge):
    skeleton = skeleton_of(bridge)
    reactions = SpaceFrame(bridge_structure(bridge, skeleton)).statics().reactions[..., :3]
    assert reactions[WEIGHT_CASE].sum(axis=0) == pytest.approx(
        [0, GRAVITY * skeleton.mass(bridge), 0], abs=1e-7
    )
    assert reactions[LOAD_CASE].sum(axis=0) == pytest.approx([0, 1, 0], abs=1e-7)
    moment = np.cross(skeleton.nodes.xyz, reactions[LOAD_CASE]).sum(axis=0)
    assert moment == pytest.approx([-bridge.width / 2, 0, bridge.span / 2], abs=1e-7)


@given(bridges, st.integers(0, 99))
def test_renumbering_changes_nothing(bridge, seed):
    random, truss = np.random.default_rng(seed), bridge.truss
    joints, members = random.permutation(len(truss.nodes)), random.permutation(len(truss.members))
    new = np.argsort(joints)
    shuffled = replace(
        bridge,
        truss=Truss.from_points(truss.nodes[joints], new[truss.members[members, ::-1]], [*map(str, joints)]),
        strands=bridge.strands[members],
        supports=tuple(new[list(bridge.supports)]),
    )
    first, second = (capacity(b, skeleton_of(b)).failure.load for b in (bridge, shuffled))
    assert second == pytest.approx(first, rel=1e-5)


@given(bridges, st.floats(0.1, 3))
def test_turning_a_clamped_frame_in_plan_changes_nothing(bridge, angle):
    structure = bridge_structure(bridge, skeleton_of(bridge))
    held = replace(structure.supports, stiffness=np.full_like(structure.supports.stiffness, np.inf))
    results = []
    for turn in (0, angle):
        xyz = Rotation.from_rotvec([0, turn, 0]).apply(structure.nodes.xyz)
        frame = SpaceFrame(replace(structure, supports=held, nodes=Nodes(structure.nodes.names, xyz)))
        axial = frame.statics().axial[LOAD_CASE]
        results.append([*axial, frame.buckling(0 * axial, axial).factor])
    assert results[1] == pytest.approx(results[0], rel=1e-5, abs=1e-8)


@given(bridges, st.floats(0.5, 3))
def test_a_scale_model_holds_the_square_of_the_scale(bridge, scale):
    strand = replace(
        bridge.strand, diameter=scale * bridge.strand.diameter, density=bridge.strand.density / scale
    )
    model = replace(bridge.with_span(scale * bridge.span), width=scale * bridge.width, strand=strand)
    first, second = (capacity(b, skeleton_of(b)).failure.load for b in (bridge, model))
    assert second == pytest.approx(scale**2 * first, rel=1e-5)


@pytest.mark.parametrize(
    ("bridge", "mode"),
    [
        (WARREN.bridge(), "member buckling"),
        (replace(WARREN, top=20, web=12, bottom=2).bridge(), "tension"),
        (replace(replace(WARREN, top=8, web=6, bracing=1).bridge(), bracing="struts"), "sideways buckling"),
        (replace(WARREN.bridge(), glue=Glue(joint_strength=5.0)), "joint"),
        (Design("spoked-arch", 0.23, 0.015, 2, 0.03, 31, 30, 4, 8).bridge(), "bending"),
    ],
)
def test_each_mode_of_failure(bridge, mode):
    result = assess(bridge)
    assert result.ideal.mode == mode
    assert result.utilisation[result.ideal.member] == pytest.approx(1)
    assert result.as_built.low < result.as_built.value < result.as_built.high <= result.ideal.load
    if mode in ("tension", "bending"):
        assert result.stress[result.ideal.member] == pytest.approx(bridge.strand.strength, rel=1e-6)


def test_a_bowed_strut_follows_perry_and_robertson():
    squash, euler, imperfection = 100.0, 80.0, 0.2
    half = (squash + (1 + imperfection) * euler) / 2
    load = _bowed_limit(
        straight=np.array(squash),
        strength=np.array(1.0),
        bow_stress=imperfection / squash,
        softening=1 / euler,
    )
    assert load == pytest.approx(half - math.sqrt(half**2 - squash * euler))


def test_better_gluing_holds_more():
    loads = [
        assess(replace(WARREN.bridge(), glue=Glue(workmanship=w))).as_built for w in ("loose", "careful")
    ]
    assert loads[0].high < loads[1].low


def test_the_optimiser_finds_the_best_of_all_strand_counts():
    start = Design("pratt", 0.2, 0.06, 2, 0.05, 2, 2, 2, 2)
    limit = skeleton_of(start.bridge()).mass(start.bridge())
    every = (
        replace(start, top=top + 1, bottom=bottom + 1, web=web + 1, bracing=bracing + 1).bridge()
        for top, bottom, web, bracing in np.ndindex(6, 6, 6, 3)
    )
    best = max(capacity(b, skeleton_of(b)).failure.load for b in every if skeleton_of(b).mass(b) <= limit)
    found = optimise(start.bridge(), limit, (0.06, 0.06), effort=0.1)
    assert capacity(found, skeleton_of(found)).failure.load == pytest.approx(best, rel=1e-6)


def test_the_optimiser_sizes_a_flat_ladder():
    truss = Truss.from_points([(0, 0), (0.1, 0), (0.2, 0)], [(0, 1), (1, 2)], "ABC")
    ladder = replace(Bridge.from_side_view(truss, span=0.2), width=0.05).with_strands(4)
    found = optimise(ladder, skeleton_of(ladder).mass(ladder), (0.0, 0.0), effort=0.01)
    assert (found.height, found.bracing_strands) == (0, 1)
    assert found.strands.min() > 4


def test_the_optimiser_refuses_a_mass_that_single_strands_exceed():
    with pytest.raises(NoAnswerError, match="Allow more mass"):
        optimise(WARREN.bridge(), 0.005, (0.02, 0.3))
