"""A command that starts in a blink. An input holds a number, or a word that tells its job how to go wrong."""

import os
import signal
import sys
import time
from functools import partial
from pathlib import Path

from structsolve.batch.job import Job
from structsolve.cli.app import app
from structsolve.cli.run import Run, with_run
from structsolve.inputs.files import read_bytes
from structsolve.model.errors import InputError, NoAnswerError
from structsolve.model.report import Report
from structsolve.report.csv_table import csv_bytes


def power_report(path, *, power=2, rows=3):
    word, _, gate = read_bytes(path, 1).decode().partition(" ")
    if gate:  # say which process has this job, and hold it until the gate opens
        Path(f"{gate}.{os.getpid()}").touch()
        deadline = time.monotonic() + 60
        while not os.path.exists(gate) and time.monotonic() < deadline:
            time.sleep(0.02)
    if word == "bad":
        raise InputError("This is no number.", file=path, line=1)
    if word == "mechanism":
        raise NoAnswerError("It moves freely.", report=Report({}, {"draft.csv": b"draft\n"}))
    if word == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    value = float(word) ** power
    files = {"values.csv": csv_bytes({"value [m]": [value] * rows}), f"powers/{power}.csv": word.encode()}
    return Report({"method": "power", "value": value, "read": path}, files, [f"[kN] [bold]{value:g} ρ"])


def jobs_for(paths, command="power", **options):
    return [
        Job(command, (Path(path),), Path(Path(path).stem), partial(power_report, **options)) for path in paths
    ]


def main():
    from structsolve.cli import main as program

    @app.command()
    @with_run
    def power(run: Run, files: list[Path], rows: int = 3) -> None:
        run.execute(jobs_for(files, rows=rows))

    sys.exit(program.main())
