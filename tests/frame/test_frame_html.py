import base64
import json
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest

from structsolve.report.frame_html import MOST_LINES, MOST_ROWS
from tests.frame.frames import CONFIGS, beam, frame, saved, table

SIMPLE = {"A": "pinned", "B": "roller"}
UNIFORM = [{"member": "AB", "q": -1000}]


class Page(HTMLParser):
    """A report's tags, its text, and its tables by heading."""

    def __init__(self, stem="case"):
        super().__init__()
        self.tags, self.text, self.tables, self.heading = [], "", {}, ""
        self.feed(Path(f"results/{stem}/report.html").read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self.inside = tag
        if tag == "tr":
            self.tables.setdefault(self.heading, []).append([])
        elif tag in ("td", "th"):
            self.tables[self.heading][-1].append("")

    def handle_endtag(self, tag):
        self.inside = None

    def handle_data(self, data):
        self.text += data
        if self.tags and self.inside == "h3":
            self.heading = data
        elif self.tags and self.inside in ("td", "th"):
            self.tables[self.heading][-1][-1] += data.strip()


def test_the_page_holds_every_picture_and_needs_no_other_file(cli):
    assert cli("frame", CONFIGS / "t_structure.yaml", "--check").exit_code == 0
    page = Page("t_structure")
    shown = {
        a["alt"]: base64.b64decode(a["src"].removeprefix("data:image/png;base64,"))
        for t, a in page.tags
        if t == "img"
    }
    assert shown == {path.name: path.read_bytes() for path in Path("results/t_structure").glob("*.png")}
    anchors = {f"#{attributes['id']}" for _, attributes in page.tags if "id" in attributes}
    assert {attributes["href"] for _, attributes in page.tags if "href" in attributes} == anchors
    assert (CONFIGS / "t_structure.yaml").read_text() in page.text
    assert len(page.tables["Comparison with the other solver (stiffness method)"]) == 5


def test_tables_hold_the_results_in_the_files_units(cli):
    content = beam(8, SIMPLE, loads={"dead": UNIFORM}, combinations={"ULS": {"dead": 1.5}})
    cli("frame", saved(content), "--no-plots", "--set", "units.force=kN")
    page = Page()
    assert page.tables["Reactions"][0] == ["case", "node", "fx [kN]", "fy [kN]", "mz [kN*m]"]
    assert page.tables["Reactions"][-1] == ["ULS", "B", "0", "6000", "0"]
    assert page.tables["Extremes over all members and combinations"][3][5:] == ["12000", "AB", "ULS"]
    assert page.tables["Balance of loads and reactions"][1][:5] == ["dead", "0", "-8000", "0", "8000"]
    sags = [float(row[7]) for row in page.tables["Along the members"][1:]]
    assert sags == pytest.approx([row["w"] for row in table("results/case/members.csv")], rel=1e-5)
    assert "--set units.force=kN" in page.text


def test_users_text_stays_text(cli):
    marked = {kind: f"</pre></title><em>{kind}&amp;" for kind in ("title", "node", "member", "case", "train")}
    content = frame(
        {"A": [0, 0], marked["node"]: [8, 0]},
        {marked["member"]: {"nodes": ["A", marked["node"]]}},
        {"A": "fixed"},
        loads={marked["case"]: [{"member": marked["member"], "q": -1}]},
        influence={"along": marked["member"], "of": [{"node": marked["node"], "quantity": "uy"}]},
        moving={marked["train"]: {"along": marked["member"], "axles": [{"weight": 1}]}},
    )
    assert cli("frame", saved(content), "--set", f"title={json.dumps(marked['title'])}").exit_code == 0
    page = Page()
    assert "em" not in {tag for tag, _ in page.tags}
    assert page.tables["Node displacements"][2][:2] == [marked["case"], marked["node"]]
    assert all(text in page.text for text in marked.values())


def test_long_tables_and_files_are_cut_and_say_so(cli):
    path = Path(saved(beam(8, SIMPLE, loads=UNIFORM)))
    path.write_text(path.read_text() + "\n# remark" * MOST_LINES + "\n# the end")
    cli("frame", path, "--no-plots", "--stations", 1001)
    page = Page()
    assert len(page.tables["Along the members"]) == 1 + MOST_ROWS
    assert f"The first {MOST_ROWS} of 1,001 rows; members.csv has all." in page.text
    assert "Only the start" in page.text and "# the end" not in page.text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_input_is_shown_however_it_was_saved(cli, encoding):
    text = "# Träger\n" + json.dumps(beam(8, SIMPLE, analysis={"modes": 2}))
    Path("case.yaml").write_text(text, encoding=encoding)
    assert cli("frame", "case.yaml", "--no-plots").exit_code == 0
    page = Page()
    assert text in page.text and len(page.tables["Natural modes"]) == 3


def test_one_input_gives_one_page(cli):
    saved(beam(8, SIMPLE, loads=UNIFORM))
    cli("frame", "case.yaml")
    cli("frame", Path("case.yaml").resolve(), "--out", "again")
    assert Path("results/case/report.html").read_bytes() == Path("again/case/report.html").read_bytes()


def test_matplotlib_loads_only_for_pictures_and_then_without_its_figures():
    script = f"""
import sys
from pathlib import Path
from structsolve.api.frame import FrameOptions, frame_report
path = Path({str(CONFIGS / "t_structure.yaml")!r})
assert b"--no-plots" in frame_report(path, FrameOptions(plots=False)).files["report.html"]
assert "matplotlib" not in sys.modules and "PIL" not in sys.modules
assert "moment.png" in frame_report(path, FrameOptions()).files
assert "matplotlib.figure" not in sys.modules
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=CONFIGS.parent)
    assert run.returncode == 0, run.stderr
