"""Reading and writing bridge files and tables."""

import contextlib
import random

import jsonschema
import pytest
import yaml

from structsolve.api.bridge import Settings, check_bridge, design_report
from structsolve.inputs.bridge_file import parse_bridge, read_bridge
from structsolve.inputs.bridge_schema import BRIDGE_SCHEMA
from structsolve.inputs.bridge_table import read_designs, read_load_tests
from structsolve.inputs.examples import example
from structsolve.model.errors import InputError, StructsolveError
from structsolve.report.bridge_file import bridge_yaml

EXAMPLES = ("bridge_warren", "bridge_arch", "bridge_kingpost")
KINGPOST = example("bridge_kingpost").read_text()


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_fit_the_schema_and_survive_writing(name):
    bridge = read_bridge(example(name))
    written = bridge_yaml(bridge)
    for text in (example(name).read_text(), written):
        jsonschema.validate(yaml.safe_load(text), BRIDGE_SCHEMA)
    again = parse_bridge(written.encode(), "written")
    assert again.truss.nodes == pytest.approx(bridge.truss.nodes, abs=1e-9)
    assert (again.groups, list(again.strands), again.glue) == (
        bridge.groups,
        list(bridge.strands),
        bridge.glue,
    )
    assert check_bridge(example(name), plots=False).summary["members"] == len(bridge.strands)


def test_units_and_span_scale_the_nodes():
    inches = parse_bridge(KINGPOST.replace("length: mm", "length: in").encode(), "")
    assert (inches.span, inches.width) == pytest.approx((400 * 0.0254, 80 * 0.0254))
    scaled = parse_bridge(f"{KINGPOST}span: 0.8 m\n".encode(), "")
    assert (scaled.span, scaled.height, scaled.width) == pytest.approx((0.8, 0.3, 0.08))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("width: 80", "width: -80", "line 3, width: '-80' must be at least"),
        ("strands: 4", "strands: 2.5", "line 11, strands: '2.5' must be a whole number"),
        ("strands: 4", "strand: 4", "Did you mean 'strands'"),
        ("strands: 4", "strands: {top: 4, bottom: 4, web: 4}", "'bracing' has no strand count"),
        ("[B, D]", "[B, E]", "members.BD.nodes.2: There is no node 'E'"),
        ("[B, D]", "[B, A]", "'AB' joins the same two joints"),
        ("[B, D]", "[A, C]", "passes through the joint 'B'"),
        ("D: [200, 150]", "D: [200, 0]", "This is where 'B' is"),
        ("load_at: B", "load_at: A", "A load on a support"),
        ("supports: [A, C]", "supports: [A]", "two supports"),
        ("C: [400, 0]", "C: [400 m, 0]", "The span is 400 m"),
        ("load_at: B", "material: {strength: 30}", "must carry its unit"),
        ("load_at: B", "material: {E: 3.6}", "Check their units"),
    ],
)
def test_a_bad_file_names_its_fault(old, new, message):
    with pytest.raises(InputError, match=message):
        parse_bridge(KINGPOST.replace(old, new).encode(), "bridge.yaml")


def test_a_table_as_a_spreadsheet_saves_it(tmp_path):
    plain = example("bridge_tests").read_text()
    saved = "Class 4b\n\n" + plain.replace(",", ";").replace(".", ",").replace("type", "Type") + ";;;\n"
    (tmp_path / "saved.csv").write_text(saved, encoding="utf-8-sig", newline="\r\n")
    assert read_load_tests(tmp_path / "saved.csv") == read_load_tests(example("bridge_tests"))


def test_a_load_in_kilograms_is_a_weight(tmp_path):
    (tmp_path / "t.csv").write_text("beam_length_mm,angle,beams,failure_load_kg\n100,60°,60,10\n")
    assert read_load_tests(tmp_path / "t.csv")[0].failure_load == pytest.approx(98.0665)


def test_every_bad_row_is_named(tmp_path):
    text = example("bridge_designs").read_text().replace("pratt,500", "pratt,-500").replace("howe,", "hove,")
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(
        InputError, match=r"(?s)2 rows are bad.*line 3, span.*line 4, type.*Did you mean 'howe'"
    ):
        read_designs(tmp_path / "t.csv", {})


def damaged(data, seed):
    """Yield the data cut short, and with a few bytes changed."""
    chance = random.Random(seed)
    for _ in range(40):
        yield data[: chance.randrange(len(data))]
        changed = bytearray(data)
        for _ in range(chance.randint(1, 2)):
            changed[chance.randrange(len(data))] = chance.choice(b'0019-.,:[]{}" \nAe\xff')
        yield bytes(changed)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["bridge_warren", "bridge_kingpost"])
def test_a_damaged_file_gives_an_answer_or_a_message(name):
    for data in damaged(example(name).read_bytes(), 1):
        with contextlib.suppress(StructsolveError):
            summary = design_report(parse_bridge(data, name), None, Settings(), plots=False).summary
            assert 0 <= summary["failure_load_N"] <= summary["ideal_failure_load_N"]


def test_a_damaged_table_gives_rows_or_a_message(tmp_path):
    for data in damaged(example("bridge_tests").read_bytes(), 2):
        (tmp_path / "t.csv").write_bytes(data)
        with contextlib.suppress(InputError):
            assert all(test.failure_load > 0 for test in read_load_tests(tmp_path / "t.csv"))
