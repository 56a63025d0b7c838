"""Capacities, stiffness and linear response against hand calculation, which shares no code with ours."""

import math

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.signal import lsim

from structsolve.mechanics.nonlinear.engine import Engine
from structsolve.mechanics.nonlinear.linear import linear_model
from tests.engine.building_files import document, loaded, misfit, shaking, storey

FC, FY, ES, G = 30e6, 400e6, 200e9, 9.80665
EC = 4700e6 * math.sqrt(30)
PLASTIC = {"hardening": 1e-4, "density": "0 kg/m3"}  # as a hand calculation assumes
STIFF = {"shape": "rectangle", "b": 0.7, "h": 0.7, "material": "steel"}


def stress_block_moment(width, depth, layers, compression=0.0):
    """Return the nominal moment by Whitney's block, with a strain of 0.003. `layers` are (depth, area)."""

    def forces(axis):
        block = 0.836 * axis
        steel = [(at, area * np.clip(ES * 0.003 * (axis - at) / axis, -FY, FY)) for at, area in layers]
        return [(block / 2, 0.85 * FC * width * block), *steel]

    axis = brentq(lambda axis: sum(force for _, force in forces(axis)) - compression, 1e-3, depth)
    return sum(force * (depth / 2 - at) for at, force in forces(axis))


def column_moment(compression):
    bar = 0.02 * 0.55**2 / 12
    return stress_block_moment(
        0.55, 0.55, [(0.05, 4 * bar), (0.2, 2 * bar), (0.35, 2 * bar), (0.5, 4 * bar)], compression
    )


SAGGING = stress_block_moment(0.3, 0.6, [(0.05, 18e-4), (0.55, 12e-4)])
HOGGING = stress_block_moment(0.3, 0.6, [(0.05, 12e-4), (0.55, 18e-4)])


def first_order_shear(structure, drift, direction="x"):
    """Return the base shear along a one-storey pushover, with what P-Delta takes put back."""
    push = Engine(structure).pushover(direction, drift, 60)
    floors, axis = structure.building.floors, "xy".index(direction)
    assert push.converged
    return np.abs(push.forces[:, 0, axis] + floors.mass[0] * G * push.floors[:, 0, axis] / floors.heights[0])


def within(measured, expected, share=0.05):
    print(f"{measured / 1e3:.1f} against {expected / 1e3:.1f}: {measured / expected - 1:+.1%}")
    return abs(measured / expected - 1) < share


@pytest.mark.parametrize(("drift", "moment"), [(0.02, SAGGING), (-0.02, HOGGING)])
def test_beam_capacity_under_a_rigid_floor(tmp_path, drift, moment):
    """The floor must not hold the cracked beam's length, which would raise both moments to about 655 kNm."""
    beams = ["beam", {"along": "x", "section": "beam", "ends": ["rigid", "hinge"]}]
    frame = storey(columns="stiff", beams=beams, slab=0, load="0.01 kPa")
    structure = loaded(tmp_path, document([frame], sections={"stiff": STIFF}, supports="pinned", **PLASTIC))
    assert within(first_order_shear(structure, drift).max() * 3.6 / 2, moment)


@pytest.mark.parametrize("compression", [50e3, 900e3, 1800e3])
def test_column_capacity(tmp_path, compression):
    posts = storey(beams="none", slab=0, load=4 * compression / 30e3)
    content = document([posts], **PLASTIC)
    content["materials"]["concrete"]["confinement"] = 1
    if compression > 1500e3:  # the limit on a floor's load
        content["grid"], posts["load"] = {"x": [0, 12], "y": [0, 5]}, posts["load"] / 2
    assert within(
        first_order_shear(loaded(tmp_path, content), 0.03).max() * 3.6 / 4, column_moment(compression)
    )


def test_pushover_of_one_bay_with_its_rigid_floor(tmp_path):
    """Two frames, each with hinges at both column bases and both beam ends."""
    structure = loaded(tmp_path, document([storey()], hardening=1e-4))
    weight = structure.building.floors.mass[0] * G
    overturning = (SAGGING + HOGGING) / 6
    bases = column_moment(weight / 4 + overturning) + column_moment(weight / 4 - overturning)
    assert within(first_order_shear(structure, 0.03).max(), 2 * (bases + SAGGING + HOGGING) / 3.6)


def test_wall_capacity(tmp_path):
    walls = [{"between": pair, "section": "wall"} for pair in (["A1", "A2"], ["B1", "B2"])]
    panels = storey(height=5, columns="none", beams="none", walls=walls, slab=0, load="20 kPa")
    sections = {"wall": {"thickness": 0.25, "bars": {"ratio": 0.006}}}
    structure = loaded(
        tmp_path, document([panels], sections=sections, grid={"x": [0, 3], "y": [0, 5]}, **PLASTIC)
    )
    layers = [(3 * (k + 0.5) / 30, 0.006 * 0.75 / 30) for k in range(30)]
    assert within(
        first_order_shear(structure, 0.01).max() * 5 / 2, stress_block_moment(0.25, 3, layers, 150e3)
    )


@pytest.mark.parametrize(
    ("section", "direction", "modulus"),
    [
        ("HE 300 B", "y", 1869e-6),  # plastic moduli as the makers' tables list them
        ("HE 300 B", "x", 870e-6),
        ({"shape": "tube", "d": 0.3, "t": 0.01}, "x", (0.3**3 - 0.28**3) / 6),
        ({"shape": "box", "b": 0.2, "h": 0.3, "t": 0.01}, "y", (0.2 * 0.3**2 - 0.18 * 0.28**2) / 4),
        ({"shape": "rectangle", "b": 0.2, "h": 0.1}, "x", 0.1 * 0.2**2 / 4),
        ({"shape": "circle", "d": 0.2}, "x", 0.2**3 / 6),
    ],
)
def test_plastic_moment_of_steel_shapes(tmp_path, section, direction, modulus):
    posts = storey(height=2, columns="post", beams="none", slab=0, load="0.1 kPa")
    structure = loaded(tmp_path, document([posts], sections={"post": section}, **PLASTIC))
    assert within(first_order_shear(structure, 0.06, direction)[-1] * 2 / 4, modulus * FY)


@pytest.mark.parametrize(("drift", "buckling"), [(0.01, "free"), (-0.01, "free"), (-0.01, "restrained")])
def test_braces_yield_and_buckle(tmp_path, drift, buckling):
    pairs = (["A1", "A2"], ["B1", "B2"], ["A1", "B1"], ["A2", "B2"])
    braces = [{"between": pair, "section": "tube", "buckling": buckling} for pair in pairs]
    columns = {"section": "stiff", "ends": "hinge"}
    frame = storey(columns=columns, beams="none", braces=braces, slab=0, load="0.1 kPa")
    sections = {"stiff": STIFF, "tube": {"shape": "tube", "d": 0.12, "t": 0.005}}
    structure = loaded(tmp_path, document([frame], sections=sections, **PLASTIC))
    length, area, inertia = math.hypot(6, 3.6), math.pi * 0.115 * 0.005, math.pi * (0.12**4 - 0.11**4) / 64
    slender = 0.877 * math.pi**2 * ES * inertia / length**2
    force = slender if (drift, buckling) == (-0.01, "free") else area * FY
    assert within(first_order_shear(structure, drift).max(), 2 * force * 6 / length, 0.02)


def steel_cantilevers(tmp_path, load):
    posts = storey(columns="post", beams="none", slab=0, load=load)
    section = {"shape": "rectangle", "b": 0.2, "h": 0.25}
    return loaded(tmp_path, document([posts], sections={"post": section}, density="0 kg/m3"))


def test_periods_and_p_delta_of_cantilevers(tmp_path):
    structure = steel_cantilevers(tmp_path, "20 kPa")
    stiffness, mass = 4 * 3 * ES * 0.25 * 0.2**3 / 12 / 3.6**3, 600e3 / G
    assert linear_model(structure).modes.period_along("x") == pytest.approx(
        2 * math.pi * math.sqrt(mass / stiffness)
    )
    settled = Engine(structure).settled_model().stiffness[0, 0]
    assert settled == pytest.approx(stiffness - 600e3 / 3.6, rel=1e-4)


def test_elastic_history_is_that_of_the_damped_oscillator(tmp_path):
    structure = steel_cantilevers(tmp_path, "20 kPa")
    ground = shaking(0.5) * [1, 0]
    response = Engine(structure).integrate(ground, 0.01, substeps=4)
    square = 4 * 3 * ES * 0.25 * 0.2**3 / 12 / 3.6**3 / (600e3 / G)
    exact = lsim(([-1], [1, 0.1 * math.sqrt(square), square - G / 3.6]), ground[:, 0], response.time)[1]
    assert misfit(response.floors[:, 0, 0], exact) < 1e-3  # Newmark's period error at this step
    assert np.abs(response.floors[:, 0, 1:]).max() < 1e-6 * np.abs(exact).max()


def test_wall_stiffness_counts_bending_and_shear(tmp_path):
    ring = [{"between": pair, "section": "wall"} for pair in (["A1", "A2"], ["B1", "B2"])]
    panels = storey(columns="none", beams="none", walls=ring)
    structure = loaded(
        tmp_path, document([panels], sections={"wall": {"thickness": 0.2, "bars": {"ratio": 0.005}}})
    )
    bending = (EC + 0.005 * ES) * 0.2 * 6**3 / 12
    flexibility = 3.6**3 / (3 * bending) + 3.6 / (EC / 2.4 * 0.2 * 6 / 1.2)
    assert linear_model(structure).stiffness[0, 0] == pytest.approx(2 / flexibility, rel=1e-6)
