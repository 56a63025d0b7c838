"""Hard frames with exact answers. Formulas are from Timoshenko and Gere, and from Blevins for vibration."""

import math

import numpy as np
import pytest
from scipy import integrate, optimize, special

from structsolve import NoAnswerError
from tests.frame.frames import AREA, EI, INERTIA, MASS, E, beam, frame, solved

pytestmark = pytest.mark.parametrize("solver", ["pinn", "fem"])
CANTILEVER, SIMPLE = {"A": "fixed"}, {"A": "pinned", "B": "roller"}
SHEAR_STIFFNESS = E / 2.5 * AREA / 3


def exact(value):
    return pytest.approx(value, rel=1e-8)


def factors(content, solver):
    return [shape.value for shape in solved(content, solver).buckling["load"]]


@pytest.mark.parametrize(
    ("formula", "function"),
    [
        ("abs(x - 1.234)", lambda x: abs(x - 1.234)),
        ("sqrt(x)", math.sqrt),
        ("exp(-((x - 1.234) / 0.003)^2)", lambda x: math.exp(-(((x - 1.234) / 0.003) ** 2))),
        ("1 + sin(60 * x)", lambda x: 1 + math.sin(60 * x)),
    ],
)
def test_rough_loads_are_refined_until_exact(solver, formula, function):
    result = solved(beam(4, CANTILEVER, loads=[{"member": "AB", "q": formula}]), solver)
    tip = integrate.quad(
        lambda x: function(x) * x**2 * (12 - x) / 6 / EI, 0, 4, points=[1.2, 1.234, 1.27], limit=500, epsabs=0
    )
    assert result.displacement("B").uy == exact(tip[0])


def test_a_load_with_a_pole_is_refused(solver):
    with pytest.raises(NoAnswerError, match="do not converge"):
        solved(beam(4, CANTILEVER, loads=[{"member": "AB", "q": "1 / (x - 1.234)"}]), solver)


def test_a_cantilever_of_2000_members_stays_exact(solver):
    count = 2000
    nodes = {f"n{i}": [6 * i / count, 8 * i / count] for i in range(count + 1)}
    members = {f"m{i}": {"nodes": [f"n{i}", f"n{i + 1}"]} for i in range(count)}
    result = solved(frame(nodes, members, {"n0": "fixed"}, loads=[{"node": f"n{count}", "mz": 100}]), solver)
    assert result.displacement(f"n{count}").rz == exact(100 * 10 / EI)


def test_an_inextensible_portal_has_exact_forces_and_modes(solver):
    nodes = {"A": [0, 0], "B": [0, 4], "C": [4, 4], "D": [4, 0]}
    content = frame(
        nodes, {"AB": {}, "BC": {}, "DC": {}}, {"A": "fixed", "D": "fixed"}, loads=[{"node": "B", "fx": 1000}]
    )
    content |= {"sections": {"plain": {"A": 1e7, "I": INERTIA}}, "materials": {"m": {"E": E}}}
    result = solved(content | {"masses": {"B": "500 kg"}, "analysis": {"modes": 1}}, solver)
    stiffness = 16.8 * EI / 4**3
    assert result.displacement("B").ux == exact(1000 / stiffness)
    assert result.along("BC", 1.0)["N"] == exact(-500)
    assert result.modes[0].value == exact(math.sqrt(stiffness / 500) / (2 * math.pi))


def test_point_loads_at_a_members_ends(solver):
    loads = [{"member": "AB", "force": -10, "at": 4}, {"member": "AB", "force": -7, "at": 0}]
    result = solved(beam(4, CANTILEVER, loads=loads), solver)
    assert result.displacement("B").uy == exact(-10 * 4**3 / 3 / EI)
    assert result.reaction("A").fy == exact(17)


def test_a_gradient_on_a_tee_strains_its_centroid(solver):
    tee = {"section": {"shape": "tee", "h": 0.3, "b": 0.3, "tf": 0.1, "tw": 0.1}}
    loads = [{"member": "AB", "temperature": {"top": 30, "bottom": 0}}]
    tip = solved(beam(4, CANTILEVER, tee, loads=loads), solver).displacement("B")
    assert tip.ux == exact(1e-5 * 30 * (1 - 0.11 / 0.3) * 4)  # the centroid is 0.11 m below the top
    assert tip.rz == exact(-1e-5 * 30 / 0.3 * 4)


@pytest.mark.parametrize("share", [0.5, 0.999, -400.0])
def test_beam_column_deflection(solver, share):
    force = share * math.pi**2 * EI / 36
    loads = [{"member": "AB", "q": -1000}, {"node": "B", "fx": -force}]
    result = solved(beam(6, SIMPLE, loads=loads, analysis={"order": 2}), solver)
    half = np.sqrt(complex(force / EI)) * 3
    assert result.along("AB", 3.0)["M"] == exact((1000 * EI / force * (1 / np.cos(half) - 1)).real)


@pytest.mark.parametrize("share", [1.001, 4.5, 1e4])
def test_second_order_refuses_any_load_above_buckling(solver, share):
    loads = [{"node": "B", "fx": -share * math.pi**2 * EI / 36}]
    with pytest.raises(NoAnswerError, match="buckles"):
        solved(beam(6, SIMPLE, {"ends": ["hinge", "hinge"]}, loads=loads, analysis={"order": 2}), solver)


def test_sway_imperfection_leans_the_vertical_loads(solver):
    loads = [{"node": "B", "fy": -1e5}, {"member": "AB", "q": -2000}, {"sway": "1/200"}]
    result = solved(frame({"A": [0, 0], "B": [0, 5]}, {"AB": {}}, CANTILEVER, loads=loads), solver)
    assert result.reaction("A").mz == exact((1e5 * 5 + 2000 * 5**2 / 2) / 200)


def test_euler_factors_with_and_without_shear(solver):
    content = beam(3, SIMPLE, loads=[{"node": "B", "fx": -1}], analysis={"buckling": 6})
    euler = (np.arange(1, 7) * math.pi / 3) ** 2 * EI
    assert factors(content, solver) == exact(euler)
    content["analysis"]["shear_deformation"] = True
    assert factors(content, solver) == exact(euler / (1 + euler / SHEAR_STIFFNESS))


def test_a_member_buckles_between_held_ends_under_heat(solver):
    loads = [{"member": "AB", "temperature": 1}]
    content = beam(5, {"A": "fixed", "B": "fixed"}, loads=loads, analysis={"buckling": 1})
    assert factors(content, solver) == exact([4 * math.pi**2 * EI / 25 / (E * AREA * 1e-5)])


def test_greenhills_column_under_its_own_weight(solver):
    content = frame(
        {"A": [0, 0], "B": [0, 10]}, {"AB": {}}, CANTILEVER, loads=["self_weight"], analysis={"buckling": 1}
    )
    root = optimize.brentq(lambda z: special.jv(-1 / 3, z), 1.5, 2.5, xtol=1e-14)
    assert factors(content, solver) == exact([2.25 * root**2 * EI / 10**3 / (MASS * 9.80665)])


def test_a_strut_on_a_bed_has_close_factors_in_order(solver):
    content = beam(60, SIMPLE, {"foundation": 1e7}, loads=[{"node": "B", "fx": -1}], analysis={"buckling": 5})
    waves = np.arange(1, 60) * math.pi / 60
    assert factors(content, solver) == exact(np.sort(EI * waves**2 + 1e7 / waves**2)[:5])


@pytest.mark.parametrize(
    "load", [{"node": "B", "fx": 1000}, {"member": "AB", "temperature": 30}, {"node": "B", "mz": 1}]
)
def test_no_compression_gives_no_factor(solver, load):
    assert factors(beam(3, CANTILEVER, loads=[load], analysis={"buckling": 2}), solver) == []


def test_bending_and_axial_modes_interleave(solver):
    modes = solved(beam(6, SIMPLE, analysis={"modes": 25}), solver).modes
    n = np.arange(1, 26)
    bending, axial = n**2 * math.pi / 72 * math.sqrt(EI / MASS), (2 * n - 1) / 24 * math.sqrt(E * AREA / MASS)
    assert [mode.value for mode in modes] == exact(np.sort([*bending, *axial])[:25])
    assert modes[0].participation == pytest.approx((0, 8 / math.pi**2), abs=1e-7)


def test_massless_members_have_only_their_masses_modes(solver):
    content = beam(4, CANTILEVER, masses={"B": "200 kg"}, analysis={"modes": 5}) | {
        "materials": {"m": {"E": E}}
    }
    stiffness = np.array([3 * EI / 4**3, E * AREA / 4])
    assert [mode.value for mode in solved(content, solver).modes] == exact(
        np.sqrt(stiffness / 200) / (2 * math.pi)
    )


def test_five_equal_columns_give_each_mode_five_times(solver):
    nodes = {f"{end}{i}": [i, y] for i in range(5) for end, y in (("foot", 0), ("head", 4))}
    members = {f"column{i}": {"nodes": [f"foot{i}", f"head{i}"]} for i in range(5)}
    loads = [{"node": [f"head{i}" for i in range(5)], "fy": -1}]
    content = frame(
        nodes, members, {f"foot{i}": "fixed" for i in range(5)}, loads=loads, analysis={"buckling": 7}
    )
    assert factors(content, solver) == exact(np.array([1] * 5 + [9] * 2) * math.pi**2 * EI / 64)


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (beam(4, {"A": "roller", "B": "roller"}), r"A \(ux\), B \(ux\)"),
        (beam(4, {}), "A .*B |B .*A "),
        (beam(4, {"A": "pinned", "B": {"y": "fixed", "angle": 90}}), r"B \(uy, rz\)"),
        (
            frame(
                {"A": [0, 0], "B": [0.3, 0.1], "C": [0.9, 0.3]},
                {"AB": {"ends": ["rigid", "hinge"]}, "BC": {}},
                {"A": "pinned", "C": "pinned"},
            ),
            r"B \(ux, uy",
        ),
    ],
)
def test_a_mechanism_is_named_even_when_the_loads_do_not_move_it(solver, content, named):
    with pytest.raises(NoAnswerError, match=f"mechanism.*({named})"):
        solved(content | {"loads": [{"node": "A", "fy": -1}]}, solver)


def test_a_moment_on_a_pin_is_a_mechanism(solver):
    content = beam(4, SIMPLE, {"ends": ["hinge", "hinge"]}, loads=[{"node": "B", "mz": 1}])
    with pytest.raises(NoAnswerError, match=r"B \(rz\)"):
        solved(content, solver)


def test_a_very_soft_spring_is_no_mechanism(solver):
    content = beam(
        4, {"A": {"x": "0.001 N/m", "y": "fixed"}, "B": "roller"}, loads=[{"node": "B", "fx": 1e-6}]
    )
    assert solved(content, solver).displacement("A").ux == exact(1e-3)


def test_a_slender_tie_does_not_hide_the_rafters_buckling(solver):
    """Under reversed load the tie would buckle in thousands of modes, all far below the rafters' first."""
    nodes = {"A": [0, 0], "B": [4, 3], "C": [8, 0]}
    pinned = {"ends": ["hinge", "hinge"]}
    members = {"AB": pinned, "BC": pinned, "AC": {"section": "rod", **pinned}}
    content = frame(nodes, members, {"A": "pinned", "C": "roller"}, loads=[{"node": "B", "fy": -1.2}])
    content["sections"]["rod"] = {"A": 2e-4, "I": 3e-10}
    found = factors(content | {"analysis": {"buckling": 3}}, solver)
    assert found == exact(np.array([1, 1, 4]) * math.pi**2 * EI / 25)
