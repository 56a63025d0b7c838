"""Each file in cases/ through the command line, against results found by integrating the members' ODEs."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from tests.frame.frames import table

CASES = sorted(Path(__file__).with_name("cases").glob("*.yaml"))
COLUMNS = {
    "displacements": ("ux", "uy", "rz"),
    "reactions": ("fx", "fy", "mz"),
    "members": ("N", "V", "M", "u", "w", "rotation"),
}
KINDS = dict(ux=0, uy=0, u=0, w=0, rz=1, rotation=1, fx=2, fy=2, N=2, V=2, mz=3, M=3)  # noqa: C408


def row_at(rows, name, item):
    if name == "members":
        return next(row for row in rows if row["member"] == item[0] and row["x"] == pytest.approx(item[1]))
    return next(row for row in rows if row["node"] == item)


def check_statics(case, results, expected):
    found = []
    for name, columns in COLUMNS.items():
        rows = [row for row in table(f"results/case/{name}.csv") if row["case"] == case]
        wanted = [(row[:2], row[2:]) for row in results[name]] if name == "members" else results[name].items()
        for item, values in wanted:
            row = row_at(rows, name, item)
            found += [
                (KINDS[c], row[c], value)
                for c, value in zip(columns, values, strict=True)
                if value is not None
            ]
    kind, got, want = np.array(found).T
    move, turn, force, moment = (np.abs(want[kind == k]).max() for k in range(4))
    length, move = max(row[1] for row in results["members"]), max(move, expected.get("least_move", 0))
    scale = np.array(
        [move, max(turn, move / length), max(force, moment / length / 100), max(moment, force * length / 100)]
    )
    assert (np.abs(got - want) / scale[kind.astype(int)]).max() <= expected["tolerance"]


def check_published(value):
    name = value["table"]
    headings = ("member", "x", *COLUMNS[name]) if name == "members" else COLUMNS[name]
    # With several cases, the published value is that of the last: the combination.
    row = row_at(table(f"results/case/{name}.csv")[::-1], name, value["item"])
    assert row[headings[value["column"]]] == pytest.approx(value["value"], abs=value["within"])


@pytest.mark.parametrize("solver", ["pinn", "fem"])
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_reference_case(cli, path, solver):
    expected = json.loads(path.with_suffix(".json").read_text())
    Path("case.yaml").write_bytes(path.read_bytes())
    run = cli("frame", "case.yaml", "--no-plots", "--solver", solver)
    assert run.exit_code == expected.get("exit", 0), run.stderr
    for word in expected.get("mentions", []):
        assert re.search(rf"\b({word})", run.stderr)
    if run.exit_code:
        assert not list(Path().rglob("*.csv"))
    for case, results in expected.get("cases", {}).items():
        check_statics(case, results, expected)
    for value in expected.get("published") or []:
        check_published(value)
    for case, factors in expected.get("buckling", {}).items():
        found = [row["factor"] for row in table("results/case/buckling.csv") if row["case"] == case]
        assert found == pytest.approx(factors, rel=expected["tolerance"])
    if "frequencies" in expected:
        found = [row["frequency"] for row in table("results/case/modes.csv")]
        assert found == pytest.approx(expected["frequencies"], rel=expected["tolerance"])
    for name, wanted in expected.get("rows", []):
        rows = [{key: row[key] for key in wanted} for row in table(f"results/case/{name}.csv")]
        assert {k: v if isinstance(v, str) else pytest.approx(v, abs=1e-8) for k, v in wanted.items()} in rows
