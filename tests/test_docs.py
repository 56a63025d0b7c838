"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from structsolve import solve_frame

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(page):
    """Return each Python block, and each plain `structsolve` line of a shell block as its arguments."""
    found = []
    for language, text in BLOCK.findall(page.read_text()):
        if language == "python":
            found.append(text)
        elif language == "sh":
            lines = text.replace("\\\n", " ").splitlines()
            found += [
                shlex.split(line, comments=True)[1:] for line in lines if line.startswith("structsolve ")
            ]
    return found


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(cli, page):
    shutil.copytree(ROOT / "configs", "configs")
    names = {}
    for example in examples(page):
        if isinstance(example, str):
            exec(example, names)
        else:
            run = cli(*example)
            assert run.exit_code == 0, f"{shlex.join(example)}: {run.stderr}"


def test_the_reference_pages_frame_file_solves(tmp_path):
    (tmp_path / "frame.yaml").write_text(BLOCK.search((ROOT / "docs/frame-file.md").read_text())[2])
    assert list(solve_frame(tmp_path / "frame.yaml", check=True).cases) == ["dead", "live", "ULS"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", BLOCK.sub("", page.read_text())
    ):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_the_readme_lists_every_page_and_ci_runs_its_test_command():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    command = next(line for line in readme.splitlines() if "pytest" in line)
    assert command in (ROOT / ".ci/run").read_text()
