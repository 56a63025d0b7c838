"""The program as a shell sees it: real processes, pipes, terminals and signals."""

import json
import os
import pty
import resource
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from structsolve import __version__
from structsolve.batch.pool import Pool

NUMBERS = {f"n{number}.txt": number for number in range(8)}


def test_bad_inputs_are_named_and_stop_nothing(inputs, program):
    names = inputs({"a.txt": "mechanism", "b.txt": "bad", "c.txt": 3})
    run = program("power", *names, "missing.txt", "--json")
    lines = [json.loads(line) for line in run.stdout.splitlines()]
    assert [(line["input"], line["status"]) for line in lines] == list(
        zip([*names, "missing.txt"], [3, 2, 0, 2], strict=True)
    )
    assert run.returncode == 2 and "b.txt, line 1: This is no number." in run.stderr
    assert program("power", "a.txt", "c.txt").returncode == 3


def test_a_fault_has_no_traceback(inputs, program):
    run = program("power", *inputs({"a.txt": "three", "b.txt": 3}))
    assert run.returncode == 1 and "STRUCTSOLVE_DEBUG" in run.stderr and "Traceback" not in run.stderr
    assert Path("results/b/summary.json").exists()


def test_piped_output_is_plain_in_any_code_page(inputs, program):
    run = program("power", *inputs({"a\x1b[31m.txt": 3}), env={"PYTHONIOENCODING": "ascii"})
    assert (run.stdout, run.stderr) == ("[kN] [bold]9 ?\nResults are in results/a?[31m\n", "")


def test_a_terminal_gets_a_bar(inputs, start):
    screen, terminal = pty.openpty()
    process = start("power", *inputs(NUMBERS), stderr=terminal, env={"TERM": "xterm"})
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while part := os.read(screen, 4096):
            shown += part
    assert b"8/8" in shown and "8 inputs: 8 done." in process.communicate()[0]


def test_workers_give_the_same_results_and_one_that_dies_takes_only_its_own(inputs, program, contents):
    program("power", *inputs(NUMBERS), "--jobs", 1, "--out", "alone")
    run = program("power", *inputs({"crash.txt": "crash"}), *NUMBERS, "--jobs", 2)
    assert run.returncode == 3 and run.stderr.startswith("error: crash.txt: Its worker process was killed")
    assert len(run.stderr.splitlines()) == 1
    assert contents("results") == contents("alone") != {}


def threads_and_folder(_):
    return os.environ["OPENBLAS_NUM_THREADS"], os.getcwd()


def test_workers_share_the_cores_and_follow_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS")
    for folder in (Path.cwd(), tmp_path):
        monkeypatch.chdir(folder)
        for _, (threads, seen) in Pool(2).map(threads_and_folder, [0, 1]):
            assert int(threads) <= max(os.cpu_count() // 2, 1) and seen == os.getcwd()


@pytest.mark.parametrize(
    ("jobs", "send", "number", "status"),
    [
        (1, os.killpg, signal.SIGINT, 130),
        (2, os.killpg, signal.SIGINT, 130),
        (2, os.killpg, signal.SIGTERM, 130),
        (2, os.kill, signal.SIGKILL, -9),
    ],
)
def test_a_stopped_batch_leaves_no_worker_and_resumes(
    inputs, start, program, contents, until, jobs, send, number, status
):
    names = inputs({"first.txt": 2, "held.txt": "3 gate", **NUMBERS})
    process = start("power", *names, "--jobs", jobs)
    until(lambda: list(Path().glob("gate.*")) and Path("results/first/summary.json").exists())
    send(process.pid, number)
    _, stderr = process.communicate(timeout=40)  # a worker that lived on would hold the pipe open
    assert process.returncode == status and "Traceback" not in stderr
    assert status < 0 or stderr == "Stopped. Finished results are kept, and --resume goes on from them.\n"
    assert not Path("results/held").exists()
    Path("gate").touch()
    assert "up to date" in program("power", *names, "--resume").stdout
    program("power", *names, "--out", "unbroken")
    assert contents("results") == contents("unbroken")


def test_a_read_only_folder_is_refused_before_the_work(inputs, program):
    Path(inputs({"results/readme": ""})[0]).parent.chmod(0o555)
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    run = program("power", *inputs({"held.txt": "3 gate"}), prefix=as_user)
    assert run.returncode == 2 and "results: The results cannot be written (Permission denied)" in run.stderr
    assert not list(Path().glob("gate.*"))
    assert program("power", "held.txt", "--out", "held.txt").returncode == 2


def test_results_that_do_not_fit_leave_nothing_that_passes_as_new(inputs, program, contents):
    program("power", *inputs({"a.txt": 3}))

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    run = program("power", "a.txt", "--rows", 5000, "--json", preexec_fn=little_room)
    assert run.returncode == json.loads(run.stdout)["status"] == 2 and "cannot be written" in run.stderr
    assert contents("results") and all(name.startswith("a/previous/") for name in contents("results"))


def test_version_and_completion(program):
    assert program("--version").stdout == f"structsolve {__version__}\n"
    for words, expected in (("seismic rec", "record"), ("seismic record --resu", "--resume")):
        typed = {"COMP_WORDS": f"structsolve {words}", "COMP_CWORD": str(len(words.split()))}
        assert program(env={"_STRUCTSOLVE_COMPLETE": "complete_bash", **typed}).stdout.split() == [expected]


def test_the_command_line_loads_no_heavy_library():
    script = "import sys, structsolve.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"torch", "cv2", "numba", "matplotlib", "scipy", "joblib", "distributed"} & set(loaded)
