"""Reading frame files: units, the catalogue, refusals, limits, and the commands around files."""

import json
import random
import subprocess
import sys
from pathlib import Path

import jsonschema
import numpy as np
import pint
import pytest
import yaml

from structsolve import InputError, NoAnswerError, load_frame
from structsolve.frame.digest import digest_result
from structsolve.frame.solve import solve_structure
from structsolve.inputs.catalogue import catalogue_section
from structsolve.inputs.document import parse_document
from structsolve.inputs.frame_file import read_frame
from structsolve.inputs.units import SIZES
from tests.frame.frames import CONFIGS, beam, frame, saved, structure, table

CANTILEVER = beam(4, {"A": "fixed"}, loads=[{"node": "B", "fy": -1000}])
PINT_NAMES = {"kips": "kip", "lbs": "lb", "lbm": "lb", "psf": "lbf/ft^2", "ksf": "kip/ft^2", "plf": "lbf/ft"}
PINT_NAMES |= {"klf": "kip/ft", "pcf": "lb/ft^3", "microstrain": "ppm"}


def test_every_unit_has_pints_size():
    registry = pint.UnitRegistry()
    for symbol, size in (entry for sizes in SIZES.values() for entry in sizes.items()):
        assert size == pytest.approx(
            registry.Quantity(1, PINT_NAMES.get(symbol, symbol)).to_base_units().magnitude
        )


@pytest.mark.parametrize(
    ("name", "area", "inertia"),
    [
        ("ipe300", 53.81e-4, 8356e-8),
        ("IPE A 270", 39.15e-4, 4917e-8),
        ("HEAA220", 51.46e-4, 4170e-8),
        ("he 200 b", 78.08e-4, 5696e-8),
        ("HEA-300", 112.5e-4, 18260e-8),
        ("W14x48", 14.1 * 0.0254**2, 484 * 0.0254**4),
    ],
)
def test_catalogue_matches_the_printed_tables(name, area, inertia):
    assert catalogue_section(name).properties()[:2] == pytest.approx((area, inertia), rel=5e-4)  # four digits


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"nodes": {"A": [0, 0], "B": [0, 0]}}, "same place"),
        ({"nodes": {"A": [0, 0], "B": [1, 0], "C": [2, 0]}}, "No member ends"),
        ({"materials": {"m": {"E": 1, "density": 7850}}}, "must carry its unit"),
        ({"materials": {"m": {"E": 1, "nu": 0.3, "G": 1}}}, "disagree"),
        ({"materials": {"m": {"E": 1}}, "loads": ["self_weight"]}, "density"),
        ({"materials": {"m": {"E": 1}}, "loads": [{"member": "AB", "temperature": 5}]}, "alpha"),
        ({"materials": {"m": {"E": 1}}, "analysis": {"modes": 1}}, "need mass"),
        ({"materials": {"m": {"E": 1}}, "analysis": {"shear_deformation": True}}, "nu or G"),
        ({"sections": {"plain": {"A": 1, "I": "1 - x"}}}, "positive"),
        ({"loads": [{"support": "B", "uy": 1}]}, "No support holds"),
        ({"loads": [{"member": "AB", "q": 1, "at": 2}]}, "'at' is unknown"),
        ({"loads": [{"member": "AB", "q": 1, "between": [3, 1]}]}, "past the first"),
        ({"loads": [{"member": "AB", "q": "log(x - 1)"}]}, "no finite value"),
        ({"loads": [{"member": ["AB", "AB"], "q": 1}]}, "only once"),
        ({"loads": [{"sway": "1/200"}]}, "no other load"),
        ({"loads": []}, "nothing to compute"),
        ({"combinations": {"load": {"load": 1}}}, "this name too"),
        ({"patterns": ["load"]}, "member by member"),
        ({"supports": {"A": {"y": "fixed", "angle": "0.5 rad"}}}, "degrees"),
        ({"version": 2}, "Upgrade"),
        ({"storeys": []}, "structsolve seismic"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    with pytest.raises(InputError, match=message):
        structure(CANTILEVER | change)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: " + "[" * 100_000, "(?i)nesting"),
        (
            "a0: &a0 [x, x]\n" + "".join(f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}]\n" for i in range(1, 60)),
            "aliases",
        ),
        ("#" * 33_000_000, "32 MB"),
        (json.dumps(CANTILEVER | {"loads": [{"member": "AB", "q": "x+" * 300 + "x"}]}), "400 characters"),
        (json.dumps(CANTILEVER | {"loads": {str(n): ["self_weight"] for n in range(1001)}}), "1,000"),
    ],
    ids=["nesting", "aliases", "size", "formula", "cases"],
)
def test_input_past_a_limit_is_refused(tmp_path, text, message):
    (tmp_path / "big.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_frame(tmp_path / "big.yaml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_text_and_upper_case_keywords_read_the_same(tmp_path, encoding):
    text = (CONFIGS / "t_structure.yaml").read_text()
    for word in ("nodes", "fixed", "section", "units", "direction", "q:"):
        text = text.replace(word, word.upper())
    (tmp_path / "t.yaml").write_text(text, encoding, newline="\r\n")
    found, clean = (
        solve_structure(load_frame(path)) for path in (tmp_path / "t.yaml", CONFIGS / "t_structure.yaml")
    )
    assert found.reaction("A") == clean.reaction("A")


def damaged(text, chance):
    words = [
        "",
        "0",
        "-1",
        "1e29",
        "1e-29",
        "nan",
        "[]",
        "{}",
        "[[1]]",
        "x",
        "é",
        "1,5",
        "~",
        "*no",
        "5 kg",
        "'",
        "\t",
    ]
    start = chance.randrange(len(text))
    if chance.random() < 0.1:
        return text[:start]
    values = [at + 2 for at in range(len(text) - 2) if text[at : at + 2] in (": ", ", ")]
    start = chance.choice(values)
    end = next((at for at in range(start, len(text)) if text[at] in ",]}\n"), len(text))
    return text[:start] + chance.choice(words) + text[end:]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["t_structure", "continuous_beam", "damaged_beam"])
def test_damaged_files_are_refused_or_solved_in_balance(name):
    text, chance, outcomes = (CONFIGS / f"{name}.yaml").read_text(), random.Random(1), set()
    for _ in range(120):
        try:
            digest = digest_result(
                solve_structure(read_frame(parse_document(damaged(text, chance).encode(), "f"))), 3
            )
        except (InputError, NoAnswerError):
            outcomes.add("refused")
            continue
        outcomes.add("solved")
        assert all(
            case.balance.error < 1e-6 and np.isfinite(case.values).all() for case in digest.cases.values()
        )
    assert outcomes == {"refused", "solved"}


def test_names_stay_text_in_tables(cli):
    content = frame(
        {"=1+1": [0, 0], "010": [4, 0]},
        {"@a,b": {"nodes": ["=1+1", "010"]}},
        {"=1+1": "fixed"},
        loads=["self_weight"],
    )
    assert cli("frame", saved(content), "--no-plots").exit_code == 0
    assert [row["node"] for row in table("results/case/displacements.csv")] == ["'=1+1", "010"]
    assert table("results/case/members.csv")[0]["member"] == "'@a,b"


def test_a_node_on_an_unjoined_member_is_pointed_out(cli):
    nodes = {"A": [0, 0], "B": [4, 0], "C": [2, 0], "D": [2, -3]}
    content = frame(nodes, {"AB": {}, "DC": {}}, {"A": "fixed", "D": "fixed"}, loads=["self_weight"])
    assert "C on AB" in cli("check", saved(content), "--no-plots").stdout


def test_check_finds_a_mechanism_without_solving(cli):
    run = cli("check", saved(CANTILEVER | {"supports": {"A": "pinned"}}), "--no-plots")
    assert run.exit_code == 3
    assert "B (uy, rz)" in run.stderr


def test_examples_are_listed_copied_and_never_overwrite(cli):
    listed = cli("example").stdout
    assert all(path.stem in listed for path in CONFIGS.iterdir())
    assert cli("example", "damaged_beam").exit_code == 0
    assert Path("damaged_beam_readings.csv").exists()
    Path("damaged_beam.yaml").write_text("mine")
    assert cli("example", "damaged_beam").exit_code == 2
    assert Path("damaged_beam.yaml").read_text() == "mine"


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.yaml")), ids=lambda path: path.stem)
def test_each_example_is_valid_and_fits_its_schema(cli, path):
    assert cli("check", path, "--no-plots").exit_code == 0
    content = yaml.safe_load(path.read_text())
    kind = "building" if "storeys" in content else "frame" if "materials" in content else "bridge"
    schema = json.loads(cli("schema", kind).stdout)
    jsonschema.validate(content, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(content | {"suports": {}}, schema)


def test_help_and_the_default_solver_load_no_heavy_library(tmp_path):
    program = (
        "import sys\nfrom structsolve.cli.main import app\n"
        "for words in (['--help'], ['frame', 't_structure', '--no-plots']):\n"
        "    app(words, standalone_mode=False)\n"
        "print(sorted({'torch', 'cv2', 'numba', 'matplotlib'} & set(sys.modules)))"
    )
    run = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert run.stdout.splitlines()[-1] == "[]"
    assert (tmp_path / "results/t_structure/members.csv").exists()
