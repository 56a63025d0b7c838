"""Reading building files."""

import contextlib
import random

import jsonschema
import numpy as np
import pytest
import yaml

from structsolve.inputs.building_file import load_building
from structsolve.inputs.building_schema import BUILDING_SCHEMA
from structsolve.mechanics.nonlinear.linear import natural_modes
from structsolve.model.errors import InputError, NoAnswerError, StructsolveError
from tests.engine.building_files import CONFIGS, document, loaded, storey
from tests.engine.store_opensees import oddities

G = 9.80665
EXAMPLES = ("office4", "office9", "frame_wall6", "braced5")


def total_load(structure):
    return structure.building.node_load.sum() + structure.building.member_load @ structure.lengths


def test_mass_and_gravity_by_hand(tmp_path):
    structure = loaded(tmp_path, document([storey(repeat=2)]))
    slab, beams, columns = 30 * (0.15 * 2400 + 3000 / G), 22 * 0.18 * 2400, 4 * 3.6 * 0.55**2 * 2400
    floors = structure.building.floors
    assert floors.mass == pytest.approx([slab + beams + columns, slab + beams + columns / 2])
    assert floors.centre == pytest.approx(np.array([[3, 2.5]] * 2))
    edges = 0.18 * 2400 * (12 * (2.5**2 + 6**2 / 12) + 10 * (3**2 + 5**2 / 12))
    assert floors.inertia[0] == pytest.approx(slab * 61 / 12 + edges + columns * 61 / 4)
    assert total_load(structure) == pytest.approx(2 * G * (slab + beams + columns))
    # A short edge carries a triangle of the slab.
    short = structure.building.member_load[structure.members.names.index("beam A1-B1@1")]
    assert short == pytest.approx(G * (0.18 * 2400 + slab / 30 * 6.25 / 5))


def test_outlines_openings_and_setbacks(tmp_path):
    lower = storey(outline=["A1", "A4", "B4", "B3", "C3", "C1"], openings=["A1", "A2", "B2", "B1"])
    upper = storey(outline=["A1", "A3", "B3", "B1"])
    building = loaded(
        tmp_path, document([lower, upper], grid={"x": [0, 6, 12, 18], "y": [0, 6, 12]})
    ).building
    assert [len(lines) for lines in building.column_lines] == [11, 6]
    assert np.bincount([slab.floor for slab in building.slabs]).tolist() == [4, 2]


def test_units_change_nothing(tmp_path):
    metres = document([storey()])
    sections = {
        "column": {"shape": "rectangle", "b": 550, "h": "55 cm", "bars": {"ratio": 0.02, "cover": 50}},
        "beam": {
            "shape": "rectangle",
            "b": 300,
            "h": 600,
            "bars": {"top": 1800, "bottom": 1200, "cover": 50},
        },
    }
    grid, units = {"x": [0, 6000], "y": [0, 5000]}, {"length": "mm", "force": "N"}
    millimetres = document(
        [storey(height=3600, slab=150, load=0.003)], sections=sections, grid=grid, units=units
    )
    first, second = (natural_modes(loaded(tmp_path, content)).periods for content in (metres, millimetres))
    assert first == pytest.approx(second, rel=1e-9)


def test_the_large_example_follows_the_paper():
    structure = load_building(CONFIGS / "office9.yaml")
    assert len(structure.nodes.names) + len(structure.members.names) + len(structure.building.slabs) >= 4000
    assert np.ptp(structure.nodes.xyz, axis=0)[:2] == pytest.approx([52.8, 43.2])


def test_schema_accepts_valid_files_and_no_unknown_key():
    for content in (
        *(yaml.safe_load((CONFIGS / f"{name}.yaml").read_text()) for name in EXAMPLES),
        oddities(),
    ):
        jsonschema.validate(content, BUILDING_SCHEMA)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document([storey(colums="column")]), BUILDING_SCHEMA)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (document([storey(columns="colum")]), "Did you mean 'column'"),
        (document([storey(hieght=3)]), "Did you mean 'height'"),
        (document([storey(repeat=101)]), "limited to 100 storeys"),
        (document([storey(walls={"between": ["A1", "A2"], "section": "beam"})]), "thickness"),
        (document([storey(outline=["A1", "B2", "B1", "A2"])]), "leaves the grid lines"),
        (document([storey()], damping=5), "Write 5% as 0.05"),
        (document([storey()], grid={"x": [6, 6, 6], "y": [0, 5]}), "not bay widths"),
        (
            document([storey()], sections={"beam": {"shape": "circle", "d": 0.5, "bars": {"ratio": 2}}}),
            "0.02",
        ),
    ],
)
def test_slips_are_named_with_their_line(tmp_path, content, message):
    with pytest.raises(InputError, match=message) as caught:
        loaded(tmp_path, content)
    assert caught.value.line


def test_a_floor_with_nothing_under_it(tmp_path):
    with pytest.raises(NoAnswerError, match="Nothing carries"):
        loaded(tmp_path, document([storey(), storey(columns="none")]))


def test_damaged_files_never_crash(tmp_path):
    chance, path = random.Random(4), tmp_path / "damaged.yaml"
    texts = [(CONFIGS / "frame_wall6.yaml").read_text(), yaml.safe_dump(oddities(), default_flow_style=None)]
    words = ["0", "-1", "1e9", "none", "[]", "{}", "A1", "hinge", "nan", "", "0.001", "[A1, A1]"]
    read = 0
    for _ in range(150):
        parts = chance.choice(texts).split(" ")
        place = chance.randrange(len(parts))
        ending = "".join(mark for mark in parts[place] if mark in ",]}\n")
        parts[place:] = [chance.choice(words) + ending, *parts[place + 1 :]] if chance.random() < 0.8 else []
        path.write_text(" ".join(parts))
        with contextlib.suppress(StructsolveError):
            assert np.isfinite(natural_modes(load_building(path)).periods).all()
            read += 1
    assert 0 < read < 100
