import io
import itertools
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from structsolve.frame.digest import digest_result
from structsolve.report.frame_plots import frame_pictures, input_pictures, model_picture
from structsolve.report.frame_plots.canvas import Canvas
from structsolve.report.frame_plots.graphs import member_curves, recovered
from structsolve.report.frame_plots.loads import applied_line_load
from structsolve.report.frame_plots.plan import ResultPlan
from structsolve.report.frame_plots.symbols import support_symbols
from structsolve.report.frame_plots.view import View
from structsolve.report.frame_plots.wording import number
from tests.frame.frames import CONFIGS, EI, beam, frame, random_frame, solved, structure

SIMPLE = {"A": "pinned", "B": "roller"}
UNIFORM = [{"member": "AB", "q": -1000}]


def plan_of(content, stations=11):
    return ResultPlan(digest_result(solved(content), stations))


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png))).astype(int)


@pytest.fixture
def draw(monkeypatch):
    """Draw one picture of a plan, and return its pixels and every text written on it."""
    written, write = [], Canvas.text

    def record(canvas, at, text, *arguments, **options):
        written.append(text)
        write(canvas, at, text, *arguments, **options)

    def drawn(plan, name):
        written.clear()
        [picture] = [picture for picture in plan.pictures if picture.name == name]
        return pixels(picture.draw()), list(written)

    monkeypatch.setattr(Canvas, "text", record)
    return drawn


def grid(bays, storeys, **rest):
    nodes = {f"n{i}_{j}": [6 * i, 3 * j] for i in range(bays + 1) for j in range(storeys + 1)}
    beams = {
        f"b{i}_{j}": {"nodes": [f"n{i}_{j + 1}", f"n{i + 1}_{j + 1}"]}
        for i in range(bays)
        for j in range(storeys)
    }
    columns = {
        f"c{i}_{j}": {"nodes": [f"n{i}_{j}", f"n{i}_{j + 1}"]}
        for i in range(bays + 1)
        for j in range(storeys)
    }
    loads = {"dead": [{"member": list(beams), "q": -1000}], "wind": [{"node": f"n0_{storeys}", "fx": 1e4}]}
    return frame(nodes, beams | columns, {f"n{i}_0": "fixed" for i in range(bays + 1)}, loads=loads, **rest)


def test_the_default_run_writes_its_pictures(cli):
    assert cli("frame", CONFIGS / "t_structure.yaml").exit_code == 0
    files = {path.stem: path for path in Path("results/t_structure").glob("*.png")}
    stems = "model loads deflection moment shear axial member-A-B member-B-C member-B-D loss"
    assert set(files) == set(stems.split())
    for path in files.values():
        picture = pixels(path.read_bytes())
        assert (picture[0, 0] == 255).all() and 0.005 < (picture < 128).mean() < 0.2


@pytest.mark.parametrize("nodes", ["AB", "BA"])
@pytest.mark.parametrize("q", [-1000, 1000])
def test_moments_are_on_the_tension_side_whichever_way_the_member_runs(draw, nodes, q):
    plan = plan_of(beam(8, SIMPLE, {"nodes": list(nodes)}, loads=[{"member": "AB", "q": q}]))
    picture, _ = draw(plan, "moment.png")
    axis = (picture.max(axis=2) < 100).sum(axis=1).argmax()
    above, below = (picture[axis + step, picture.shape[1] // 2] for step in (-30, 30))
    shaded, blank = (below, above) if q < 0 else (above, below)
    assert (blank == 255).all() and shaded.min() < 235
    positive = (q < 0) == (nodes == "AB")
    assert (shaded[2] > shaded[0]) == positive  # blue, not red


def test_labels_give_true_peaks_and_both_sides_of_a_jump(draw):
    # Two stations hold none of these values.
    triangular = plan_of(beam(9, SIMPLE, loads=[{"member": "AB", "q": [0, -1200]}]), stations=2)
    assert number(1200 * 9**2 / (9 * 3**0.5)) in draw(triangular, "moment.png")[1]
    couple = plan_of(beam(10, SIMPLE, loads=[{"member": "AB", "moment": 1000, "at": 3}]), stations=2)
    assert {"300", "−700"} <= set(draw(couple, "moment.png")[1])


def test_the_deflected_shape_is_drawn_at_the_scale_that_it_states(draw):
    plan = plan_of(beam(8, SIMPLE, loads=UNIFORM))
    picture, texts = draw(plan, "deflection.png")
    sag = 5 * 1000 * 8**4 / (384 * EI)
    assert f"{number(sag)} m" in texts
    factor = float(re.search(r"× (\d+)\.", texts[1])[1])
    blue = (picture[..., 2] - picture[..., 0]) > 100
    first, last = np.flatnonzero(blue.any(axis=0))[[0, -1]]
    start, quarter = (np.flatnonzero(blue[:, x]).mean() for x in (first + 2, (3 * first + last) // 4))
    # A quarter of the way along, the sag is 57/80 of that in the middle. The line is about 3 pixels thick.
    assert quarter - start == pytest.approx(factor * sag * 57 / 80 / 8 * (last - first), abs=2)


def test_an_envelope_has_the_peaks_of_every_combination(draw):
    combinations = {"up": {"load": -0.5}, "down": {"load": 2}}
    plan = plan_of(beam(8, SIMPLE, loads={"load": UNIFORM}, combinations=combinations), stations=2)
    assert {"16000", "−4000"} <= set(draw(plan, "envelope-moment.png")[1])


def test_influence_lines_trains_and_modes_carry_their_closed_forms(draw):
    plan = plan_of(
        beam(
            10,
            SIMPLE,
            loads=[{"node": "B", "fx": -1000}],
            influence={"along": "AB", "of": [{"member": "AB", "at": 3, "quantity": "V"}]},
            moving={"axle": {"along": "AB", "axles": [{"weight": 1000}]}},
            analysis={"buckling": 1, "modes": 1},
        )
    )
    assert {"0.7", "−0.3"} <= set(draw(plan, "influence-V_in_AB_at_3.png")[1])
    assert "2500" in draw(plan, "moving-moment-axle.png")[1]
    assert number(np.pi**2 * EI / 10**2 / 1000) in draw(plan, "buckling-1.png")[1][1]
    assert draw(plan, "mode-1.png")[1][1].startswith(f"{number(np.pi / 2 / 10**2 * (EI / 40) ** 0.5)} Hz")
    assert "Zero in every member." in draw(plan, "moment.png")[1]


def test_loads_are_labelled_as_they_were_typed(draw):
    loads = [
        {"member": "AB", "q": -700, "direction": "y-projected"},
        {"member": "AB", "q": [100, 300], "direction": "normal"},
        {"member": "AB", "force": -50, "at": 2},
        {"node": "B", "fx": 20, "mz": 30},
        {"support": "A", "uy": -0.01},
    ]
    plan = plan_of(frame({"A": [0, 0], "B": [4, 3]}, {"AB": {}}, SIMPLE, loads=loads))
    labels = {"700 N/m projected", "100 N/m", "300 N/m", "50 N", "20 N", "30 N·m", "moved 0.01 m"}
    assert labels <= set(draw(plan, "loads.png")[1])


@pytest.mark.parametrize("seed", range(4))
def test_recovered_loads_are_the_applied_ones(seed):
    """With tapers, a foundation, shear deformation and second order among the seeds."""
    content = random_frame(seed)
    content["loads"].append("self_weight")
    content["analysis"]["order"] = 1 + seed % 2
    result, shares = solved(content), np.linspace(0.013, 0.987, 19)
    model, curves = result.structure, result.case().curves()
    for member, length in enumerate(model.lengths):
        found = recovered(model, member, member_curves(curves, member), shares, np.zeros(19, bool))
        applied = applied_line_load(model, member, shares * length, np.ones(1))
        assert found == pytest.approx(applied, abs=0.01)  # of up to 9,000 N/m; slopes lose a few digits


def test_the_other_solver_is_overlaid_where_its_values_lie(draw):
    digest = digest_result(solved(beam(8, SIMPLE, loads=UNIFORM)))
    same, other = (solved(beam(8, SIMPLE, loads=[{"member": "AB", "q": q}]), "fem") for q in (-1000, -500))
    for name in ("deflection.png", "moment.png", "member-AB.png"):
        (agreeing, texts), (differing, _) = (
            draw(ResultPlan(replace(digest, reference=r)), name) for r in (same, other)
        )
        assert any("stiffness method" in text for text in texts)
        assert not np.array_equal(agreeing, differing)


@pytest.mark.parametrize(
    ("support", "symbols"),
    [
        ("fixed", [("clamp", -1)]),
        ("pinned", [("pin", -1j)]),
        ("roller", [("roller", -1j)]),
        ({"x": "fixed"}, [("roller", -1)]),
        ({"y": "fixed", "angle": 30}, [("roller", np.exp(-1j * np.pi / 3))]),
        ({"x": "fixed", "rz": "fixed"}, [("slider", -1)]),
        ({"x": 50, "y": "fixed", "rz": 50}, [("spring", -1), ("roller", -1j), ("coil", -1j)]),
        ({"rz": "fixed"}, [("lock", -1j)]),
    ],
)
def test_each_support_has_its_symbol_clear_of_the_member(support, symbols):
    found = support_symbols(View(structure(beam(5, {"A": support}, loads=UNIFORM))))
    assert [(kind, ground) for kind, _, ground in found] == [(k, pytest.approx(g)) for k, g in symbols]


def test_whatever_changes_the_model_changes_its_picture():
    members = [
        {},
        {"nodes": ["B", "A"]},
        {"ends": ["hinge", "rigid"]},
        {"ends": [500, "rigid"]},
        {"foundation": 500},
        {"stiffness_loss": [0, 0.5]},
        *({"section": {"shape": "rectangle", "b": 0.1, "h": h}} for h in (0.2, [0.2, 0.4], [0.4, 0.2])),
    ]
    pictures = {model_picture(structure(beam(5, SIMPLE, member, loads=UNIFORM))) for member in members}
    assert len(pictures) == len(members)


def test_labels_never_overlap_or_leave_the_picture(monkeypatch):
    centres = []
    monkeypatch.setattr(Canvas, "text", lambda canvas, at, *arguments, **options: centres.append(at))
    canvas, random = Canvas(200, 120), np.random.default_rng(0)
    places = random.uniform(0, 1, (200, 2)) @ [200, 120j]
    placed = [canvas.label(place, 1j, "888.8") for place in places]  # about 33 by 12
    assert 10 < sum(placed) == len(centres) < 200
    assert all(
        abs((a - b).real) > 33 or abs((a - b).imag) > 12 for a, b in itertools.combinations(centres, 2)
    )
    assert all(16 < at.real < 184 and 6 < at.imag < 114 for at in centres)


def test_file_names_are_safe_and_differ_by_more_than_case():
    names = ["Wind", "wind", "../wind", "a\\b:c*?\n$x^$", "風", "雪" * 150]
    pictures = input_pictures(structure(beam(8, SIMPLE, loads=dict.fromkeys(names, UNIFORM))))
    assert len({name.lower() for name in pictures}) == 1 + len(names)
    assert all(re.fullmatch(r"[a-z][\w-]{1,60}(\.\d)?\.png", name, re.ASCII) for name in pictures)


def test_many_combinations_give_few_pictures_and_the_governing_one():
    factors = {f"C{n}": {"load": 3 if n == 37 else 1 + n / 100} for n in range(50)}
    plan = plan_of(beam(8, SIMPLE, loads={"load": UNIFORM}, combinations=factors))
    names = [picture.name for picture in plan.pictures]
    assert "moment-C37.png" in names and len(names) < 35
    assert "6 of 51" in plan.left_out[0]


def test_a_crowded_frame_is_coloured_and_names_its_extremes(draw):
    plan = plan_of(grid(30, 60))
    _, texts = draw(plan, "axial-dead.png")
    assert "colour" in texts[1] and len(texts) < 20
    assert number(plan.digest.cases["dead"].extremes[:, 0, 0].min()) in texts
    assert "line loads up to 1000 N/m" in draw(plan, "loads-dead.png")[1][1]
    assert "Names are left out" in draw(plan, "model.png")[1][1]


@pytest.mark.parametrize(
    "content",
    [
        random_frame(1),
        beam(8, SIMPLE, loads={"none": [], "zero": [{"member": "AB", "q": 0}]}),
        beam(1e-3, SIMPLE, analysis={"modes": 1}),
        beam(8, {"A": "fixed", "B": "fixed"}, loads=[{"member": "AB", "temperature": 20}]),
    ],
    ids=["mixed", "unloaded", "modes only", "no movement"],
)
@pytest.mark.filterwarnings("error")
def test_odd_frames_draw_without_warnings_and_the_same_each_time(content):
    digest = digest_result(solved(content))
    assert frame_pictures(digest) == frame_pictures(digest)
