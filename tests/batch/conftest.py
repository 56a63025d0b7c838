import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TOY = [sys.executable, "-c", "from tests.batch.toy_command import main; main()"]


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    """Write files into an empty working folder, and return their names."""
    monkeypatch.chdir(tmp_path)

    def write(contents):
        for name, text in contents.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(str(text))
        return list(contents)

    return write


@pytest.fixture
def start():
    """Start the program as a shell does, in a process group of its own."""
    started = []
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "STRUCTSOLVE_DEBUG": ""}

    def launch(*arguments, prefix=(), env=None, **settings):
        settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | settings
        command = [*prefix, *TOY, *map(str, arguments)]
        started.append(subprocess.Popen(command, env=environment | (env or {}), process_group=0, **settings))
        return started[-1]

    yield launch
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def program(start):
    """Run the program to its end."""

    def run(*arguments, **settings):
        process = start(*arguments, **settings)
        stdout, stderr = process.communicate(timeout=300)
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    return run


@pytest.fixture
def until():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return found

    return wait


@pytest.fixture
def contents():
    """Return every visible file below a folder, without what differs between equal runs."""

    def read(path):
        if not path.match("summary*.json"):
            return path.read_bytes()
        summary = json.loads(path.read_bytes())
        return {k: v for k, v in summary.items() if k not in ("folder", "versions") and "seconds" not in k}

    return lambda folder: {
        path.relative_to(folder).as_posix(): read(path)
        for path in Path(folder).rglob("*")
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    }
