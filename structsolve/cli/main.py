"""The `structsolve` program."""

import atexit
import gc
import importlib
import io
import os
import pkgutil
import signal
import sys

from structsolve.batch.job import FAULT
from structsolve.cli import commands, terminal
from structsolve.cli.app import app

for _module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{_module.name}")


def main() -> None:
    # Importing torch and numba makes a million lasting objects. Scanning them, as they come and at exit,
    # takes a fifth of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # how Slurm and `timeout` ask to stop
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows code page has no Greek letters
    try:
        app(prog_name="structsolve")
    except Exception as error:
        if os.environ.get("STRUCTSOLVE_DEBUG"):
            raise
        terminal.warn(f"error: {type(error).__name__}: {error}. {FAULT}")
        sys.exit(1)
