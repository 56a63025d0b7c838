import itertools

import numpy as np
import pytest

from structsolve.frame.digest import digest_result
from structsolve.frame.variants import read_responses
from tests.frame.frames import EI, beam, frame, random_frame, saved, solved, table

SIMPLE = {"A": "pinned", "B": "roller"}
SPANS = {"A": [0, 0], "B": [10, 0], "C": [20, 0]}


def test_two_span_influence_lines_match_closed_forms(cli):
    wanted = [
        {"support": "B", "quantity": "fy"},
        {"member": "AB", "at": 10, "quantity": "M"},
        {"member": "AB", "at": 4, "quantity": "V"},
        {"node": "A", "quantity": "rz"},
    ]
    content = frame(
        SPANS, {"AB": {}, "CB": {}}, SIMPLE | {"C": "roller"}, influence={"along": ["AB", "CB"], "of": wanted}
    )
    assert cli("frame", saved(content), "--no-plots").exit_code == 0
    rows = table("results/case/influence.csv")
    distance = np.array([row["distance"] for row in rows])
    assert distance == pytest.approx(sorted([*range(11), 4, *range(10, 21)]))
    a = np.minimum(distance, 20 - distance) / 10  # from the nearer outer support
    moment = -10 * a * (1 - a**2) / 4
    first_span, passed = distance <= 10, np.arange(len(rows)) > 4
    expected = {
        "fy at B": a * (3 - a**2) / 2,
        "M in AB at 10": moment,
        "V in AB at 4": moment / 10 + first_span * (passed - a),
        "rz at A": -(first_span * 100 * a * (1 - a) * (2 - a) + moment * 10) / 6 / EI,
    }
    for name, values in expected.items():
        assert [row[name] for row in rows] == pytest.approx(values, abs=1e-9 * np.abs(values).max())


def test_influence_lines_equal_a_load_put_there():
    content = random_frame(3) | {"analysis": {"shear_deformation": True}}
    wanted = [{"member": "CE", "at": 1.3, "quantity": q} for q in ("N", "V", "M", "u", "w", "rotation")]
    wanted += [{"support": node, "quantity": q} for node in "AF" for q in ("fx", "fy", "mz", "ux")]
    lines = digest_result(
        solved(content | {"influence": {"along": ["EF", "CE", "BC"], "of": wanted}}), 4
    ).influence
    for row in (1, 5, 8, 12):
        member, share = lines.stations.member[row], lines.stations.share[row]
        own = solved(content).structure
        load = {"member": own.members.names[member], "force": -1, "at": share * own.lengths[member]}
        case = solved(content | {"loads": [load]}).case()
        direct = read_responses(own, case, case.curves(), [lines.responses])[0]
        assert (np.abs(lines.values[row] - direct) <= 1e-8 * np.abs(lines.values).max(axis=0) + 1e-20).all()


def test_two_axles_give_the_absolute_maximum_moment():
    axles = [{"weight": 100}, {"weight": 60, "at": 3}]
    content = beam(
        10,
        SIMPLE,
        loads={"dead": [{"node": "A", "fy": -5}]},
        moving={"cart": {"along": "AB", "axles": axles, "with": "dead"}},
    )
    envelope = digest_result(solved(content)).trains["cart"]
    lever = 60 * 3 / 160  # from the heavy axle to the resultant; midspan halves it
    assert envelope.members.high[:, 2].max() == pytest.approx(160 * (10 - lever) ** 2 / 40, rel=1e-7)
    assert envelope.reactions.high[:, 1] == pytest.approx([5 + 100 + 60 * 0.7, 100 + 60 * 0.7])
    assert envelope.reactions.low[:, 1] == pytest.approx([5, 0])
    assert envelope.members.low[[0, -1], 1] == pytest.approx([0, -142])


def test_an_axle_at_a_free_tip_shears_it():
    content = beam(4, {"A": "fixed"}, moving={"wheel": {"along": "AB", "axles": {"weight": 10}}})
    assert digest_result(solved(content)).trains["wheel"].members.high[:, 1] == pytest.approx(10)


def test_patterns_bound_every_arrangement_of_the_spans():
    spans, supports = ["AB", "BC", "CD"], SIMPLE | {"C": "roller", "D": "roller"}
    base = frame(SPANS | {"D": [27, 0]}, {span: {} for span in spans}, supports)
    combinations = {"down": {"dead": 1.35, "live": 1.5}, "up": {"dead": 1, "live": -0.5}}

    def envelope(loaded, **more):
        loads = {"dead": ["self_weight"], "live": [{"member": span, "q": -900} for span in loaded]}
        return digest_result(solved(base | {"loads": loads, "combinations": combinations} | more)).envelope

    found = envelope(spans, patterns=["live"])
    every = [envelope(chosen) for count in range(4) for chosen in itertools.combinations(spans, count)]
    for part in ("members", "reactions"):
        bounds = [getattr(one, part) for one in every]
        assert getattr(found, part).high == pytest.approx(np.max([b.high for b in bounds], axis=0), abs=1e-6)
        assert getattr(found, part).low == pytest.approx(np.min([b.low for b in bounds], axis=0), abs=1e-6)
    assert found.members.high_cause[4, 2] == "down (live on AB, CD)"
    grouped = envelope(spans, patterns={"live": [["AB", "BC"]]})
    assert grouped.members.high_cause[4, 2] == "down (live on AB, BC, CD)"
