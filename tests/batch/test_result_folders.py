import csv
import hashlib
import io
import itertools
import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from structsolve.batch.job import Job
from structsolve.batch.runner import run_jobs
from structsolve.model.report import Report
from structsolve.report.csv_table import csv_bytes
from tests.batch.toy_command import jobs_for, power_report


def run(paths, out="out", resume=False, **options):
    return sorted(run_jobs(jobs_for(paths, **options), Path(out), resume=resume), key=lambda o: o.index)


def test_the_summary_names_its_input_and_versions(inputs):
    (outcome,) = run(inputs({"a.txt": 3}))
    summary = json.loads(Path("out/a/summary.json").read_text())
    assert summary == outcome.summary
    assert (summary["value"], summary["status"], summary["method"], summary["seed"]) == (9, 0, "power", None)
    assert summary["input_sha256"] == hashlib.sha256(b"3").hexdigest()
    assert {"structsolve", "python", "numpy"} <= summary["versions"].keys()


def test_a_summary_is_strict_json_and_its_status_is_the_exit_status(tmp_path):
    report = Report({"status": "finished", "peaks": np.array([1, np.nan, np.inf])})
    (outcome,) = run_jobs([Job("x", (), Path("x"), lambda: report)], tmp_path)
    assert (outcome.summary["status"], outcome.summary["peaks"]) == (0, [1, None, None])


def test_a_rerun_leaves_nothing_stale(inputs, contents):
    run(inputs({"a.txt": 3}))
    run(["a.txt"], power=3)
    assert set(contents("out")) == {"a/summary.json", "a/values.csv", "a/powers/3.csv"}


def test_files_of_the_user_survive(inputs, contents):
    inputs({"a.txt": 3, "out/notes.txt": "mine"})
    inputs({"out/a/values.csv": "older than the program"})
    (first,) = run(["a.txt"])
    Path("out/a/powers/2.csv").write_text("edited")
    (second,) = run(["a.txt"], power=3)
    found = contents("out")
    assert found["a/values.kept.csv"] == b"older than the program"
    assert found["a/powers/2.kept.csv"] == b"edited" and "a/powers/2.csv" not in found
    assert found["notes.txt"] == b"mine"
    assert "values.kept.csv" in first.notices[0] and "2.kept.csv" in second.notices[0]


def test_a_failed_rerun_moves_the_results_aside_until_the_next_success(inputs, contents):
    run(inputs({"a.txt": 3}))
    good = contents("out")
    for _ in range(2):
        assert run(inputs({"a.txt": "bad"}))[0].status == 2
        assert contents("out") == {name.replace("a/", "a/previous/", 1): data for name, data in good.items()}
    assert run(inputs({"a.txt": "mechanism"}))[0].status == 3
    assert contents("out")["a/summary.json"]["status"] == 3 and "a/values.csv" not in contents("out")
    assert contents("out")["a/previous/values.csv"] == good["a/values.csv"]
    run(inputs({"a.txt": 3}))
    assert contents("out") == good


def test_a_draft_never_displaces_the_last_good_results(inputs, contents):
    run(inputs({"a.txt": 3}))
    for _ in range(2):
        run(inputs({"a.txt": "mechanism"}))
    assert contents("out")["a/previous/summary.json"]["value"] == 9


def test_two_commands_keep_each_others_files(inputs, contents):
    run(inputs({"a.txt": 3}))
    run(["a.txt"], command="cube", power=3)
    assert contents("out")["a/summary.power.json"]["value"] == 9
    run(["a.txt"], power=4)
    values = {name: data["value"] for name, data in contents("out").items() if name.endswith(".json")}
    assert values == {"a/summary.json": 81, "a/summary.cube.json": 27}


@pytest.mark.parametrize("order", list(itertools.permutations(["a.txt", "b/A.txt", "a-2.txt"])))
def test_inputs_never_share_a_folder_in_one_run_or_in_several(inputs, order):
    inputs(dict.fromkeys(order, 1))
    together = [outcome.folder for outcome in run(order, "together")]
    apart = [run([name], command=name)[0].folder for name in order]
    assert len(set(together)) == len(set(apart)) == 3
    assert [outcome.folder for outcome in run(order, "together")] == together


def test_a_moved_input_keeps_its_folder(inputs):
    run(inputs({"old/a.txt": 1}))
    Path("old").rename("new")
    assert run(["new/a.txt"], resume=True)[0].summary["input"] == "new/a.txt"
    assert os.listdir("out") == ["a"]


def test_odd_names_stay_inside_the_output_folder(inputs):
    outcomes = run(inputs({"...txt": 1, "..txt": 2, "a.txt": 3, "out/a": "a file in the way"})[:3])
    assert [(o.status, o.folder.resolve().parent.name) for o in outcomes] == [(0, "out")] * 3


def test_resume_skips_only_what_is_unchanged(inputs):
    names = inputs({"same.txt": 1, "changed.txt": 2, "damaged.txt": 3, "failed.txt": "mechanism"})
    run(names)
    inputs({"changed.txt": 4, "out/damaged/values.csv": "val"})
    assert [outcome.skipped for outcome in run(names, resume=True)] == [True, False, False, False]
    assert not any(outcome.skipped for outcome in run(names, resume=True, rows=4))


def test_a_progress_bar_is_not_an_option(cli):
    assert "Results are in" in cli("seismic", "generate", "--count", 1, "--no-plots").stdout
    assert "up to date" in cli("seismic", "generate", "--count", 1, "--no-plots", "--resume").stdout


def test_resume_never_trusts_a_pipe(tmp_path):
    for number in (2, 3):
        reading, writing = os.pipe()
        os.write(writing, b"%d" % number)
        os.close(writing)
        job = Job("power", (Path(f"/dev/fd/{reading}"),), Path("piped"), power_report)
        assert next(run_jobs([job], tmp_path, resume=True)).summary["value"] == number**2
        os.close(reading)


@pytest.mark.parametrize("manifest", ["", "[]", '{"version": 2}', '{"version": 1, "runs": {"power": 1}}'])
def test_with_no_usable_manifest_nothing_is_deleted(inputs, contents, manifest):
    run(inputs({"a.txt": 3}))
    Path("out/a/.structsolve.json").write_text(manifest)
    assert not run(["a.txt"], resume=True)[0].skipped
    assert "a/values.kept.csv" in contents("out")


def killed_at(step, work):
    """Run `work` in a child that dies just before its nth file operation; return whether it got there."""
    if pid := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert code in (0, 9)
        return code == 9
    steps = itertools.count()
    changes = ("os.rename", "os.remove", "os.mkdir", "os.rmdir")

    def watch(event, arguments):
        if (event in changes or (event == "open" and arguments[1] == "w")) and next(steps) == step:
            if event == "open":  # the file is left half written
                Path(arguments[0]).write_bytes(b"ha")
            os._exit(9)

    try:
        sys.addaudithook(watch)
        work()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.parametrize(
    ("before", "last_command", "after"),
    [
        (None, None, 3),
        (2, "power", 3),
        (3, "power", 3),
        (2, "power", "mechanism"),
        (2, "other", 3),
        (2, "other", "bad"),
    ],
)
def test_resume_after_a_kill_at_every_step_equals_an_unbroken_run(
    inputs, contents, before, after, last_command
):
    def prepare():
        shutil.rmtree("out", ignore_errors=True)
        if before:
            run(inputs({"a.txt": before}))
            run(["a.txt"], command=last_command)
        return inputs({"a.txt": after})

    prepare()
    earlier = contents("out")
    run(["a.txt"])
    unbroken = contents("out")
    for step in itertools.count():
        prepare()
        if not killed_at(step, lambda: run(["a.txt"])):
            break
        found = contents("out")
        if "a/summary.json" in found:
            whole = unbroken if found["a/summary.json"] == unbroken.get("a/summary.json") else earlier
            assert all(found.get(name) == data for name, data in whole.items() if ".power." not in name), step
        run(["a.txt"], resume=True)
        assert contents("out") == unbroken, step
        assert not Path("out/a/.structsolve-unfinished").exists(), step
    assert step > 3


@given(
    st.lists(st.tuples(st.text(st.sampled_from('=+-@ \t\r\n",;a0é')), st.floats(-1e300, 1e300)), min_size=1)
)
def test_tables_read_back_and_hold_no_formula(rows):
    names, values = zip(*rows, strict=True)
    text = csv_bytes({"name": names, "ux [m]": np.array(values), "blank": [np.nan] * len(rows)}).decode()
    header, *read = csv.reader(io.StringIO(text, newline=""))
    assert header == ["name", "ux [m]", "blank"]
    for (name, value), (cell, number, blank) in zip(rows, read, strict=True):
        assert cell.removeprefix("'") == name and not cell.lstrip().startswith(("=", "+", "-", "@"))
        assert float(number) == pytest.approx(value, rel=1e-11, abs=0) and blank == ""
