"""What must hold for any frame. The solver works to about 1e-10, so 1e-8 leaves room for conditioning."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from structsolve.frame.comparison import differences
from structsolve.frame.digest import digest_result
from structsolve.frame.solve import solve_structure
from structsolve.model.merge import merged
from tests.frame.frames import beam, random_frame, solved, structure

seeds = st.integers(0, 10**6)
few = settings(max_examples=8)


def end_forces(result):
    return dict(zip(result.structure.members.names, result.case().end_forces, strict=True))


def assert_same_forces(first, second):
    size = max(np.abs(forces).max() for forces in first.values())
    for name, forces in first.items():
        assert second[name] == pytest.approx(forces, abs=1e-8 * size)


@few
@given(seeds)
def test_loads_and_reactions_balance(seed):
    assert digest_result(solved(random_frame(seed))).cases["load"].balance.error < 1e-9


def test_balance_notices_a_wrong_reaction():
    result = solved(random_frame(1))
    result.case().reactions[0, 2] += 1000.0
    assert digest_result(result).cases["load"].balance.error > 1e-5


@few
@given(seeds)
def test_networks_and_reference_element_agree(seed):
    content = random_frame(seed)
    content["analysis"] |= {"buckling": 2, "modes": 3}
    found = differences(solved(content), solved(content, "fem"))
    assert set(found) == {"displacement", "rotation", "force", "moment", "buckling", "frequency"}
    assert max(found.values()) < 1e-8


@few
@given(seeds, st.floats(-180, 180))
def test_turning_the_frame_changes_no_member_force(seed, degrees):
    content, turned = random_frame(seed), random_frame(seed)
    turn = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    for name, place in content["nodes"].items():
        moved = complex(*place) * turn + 100
        turned["nodes"][name] = [moved.real, moved.imag]
    turned["supports"] = {
        name: held | {"angle": held["angle"] + degrees} for name, held in content["supports"].items()
    }
    force = complex(content["loads"][0]["fx"], content["loads"][0]["fy"]) * turn
    turned["loads"][0] |= {"fx": force.real, "fy": force.imag}
    assert_same_forces(end_forces(solved(content)), end_forces(solved(turned)))


@few
@given(seeds, st.randoms())
def test_renumbering_changes_nothing(seed, random):
    content, shuffled = random_frame(seed), random_frame(seed)
    for key in ("nodes", "members", "supports"):
        shuffled[key] = dict(random.sample(list(content[key].items()), len(content[key])))
    random.shuffle(shuffled["loads"])
    assert_same_forces(end_forces(solved(content)), end_forces(solved(shuffled)))


@pytest.mark.parametrize(
    ("length", "force", "metres", "newtons"),
    [("mm", "kN", 1e-3, 1e3), ("ft", "kip", 0.3048, 4448.2216152605)],
)
def test_the_files_units_change_nothing(length, force, metres, newtons):
    def cantilever(m, n):
        section = {"shape": "rectangle", "b": 0.1 / m, "h": f"{0.3 / m} * (1 - x / L / 2)"}
        loads = [
            {"member": "AB", "q": f"{-100 * m**2 / n} * x"},
            {"member": "AB", "moment": 500 / m / n, "at": 1 / m},
        ]
        supports = {"A": {"x": "fixed", "y": "fixed", "rz": 1e7 / m / n}}
        content = beam(4 / m, supports, {"section": section, "foundation": 1e5 * m**2 / n}, loads=loads)
        return content | {"materials": {"steel": {"E": 2e11 * m**2 / n}}}

    other = cantilever(metres, newtons) | {"units": {"length": length, "force": force}}
    assert solved(other).displacement("B") == pytest.approx(
        solved(cantilever(1, 1)).displacement("B"), rel=1e-9
    )


@few
@given(seeds)
def test_extremes_bound_every_value_and_are_reached(seed):
    result = solved(random_frame(seed))
    case = digest_result(result, 2001).cases["load"]
    for member, extremes in enumerate(case.extremes):
        values = case.values[case.stations.member == member][:, [3, 4, 5, 1]]
        size = np.abs(values).max(axis=0) + 1e-9
        gaps = np.array([values.min(axis=0) - extremes[:, 0], extremes[:, 2] - values.max(axis=0)]) / size
        assert gaps.min() > -1e-9
        assert gaps.max() < 1e-3  # a peak at a kink may fall between two of the stations


def test_merged_frames_give_each_parts_own_result():
    parts = [structure(random_frame(seed) | {"analysis": {}}) for seed in range(4)]
    together = solve_structure(merged(parts)).case().end_forces
    alone = np.concatenate([solve_structure(part).case().end_forces for part in parts])
    assert together == pytest.approx(alone, abs=1e-8 * np.abs(alone).max())
