"""A real Dask scheduler and worker processes that never leave 127.0.0.1."""

import os
import subprocess
import sys
import time
from pathlib import Path

# By default Dask serves a dashboard on every interface, and probes an outside address to find its own.
_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
_GUARDED_DASK = """
import sys

def guard(event, arguments):
    if event in ("socket.connect", "socket.bind") and arguments[1][0] != "127.0.0.1":
        raise RuntimeError(f"{event} to {arguments[1]} would leave the loopback interface")

sys.addaudithook(guard)
from dask.__main__ import main
main()
"""


class LocalCluster:
    """Each process has a working folder of its own, in which no input exists."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.processes = folder, []
        self.scheduler = self._start("scheduler", "--port", "0")
        self.address = self._wait_for_log(self.scheduler, "Scheduler at:")

    def add_worker(self, *, threads: int = 1, wait: bool = True) -> subprocess.Popen:
        """Start a worker that nothing restarts."""
        worker = self._start("worker", self.address, "--no-nanny", "--nthreads", str(threads))
        if wait:
            self._wait_for_log(worker, "Registered to:")
        return worker

    def __enter__(self) -> "LocalCluster":
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes:
            process.kill()
            process.wait()

    def _home(self, number: int) -> Path:
        return self.folder / f"node{number}"

    def _start(self, *arguments: str) -> subprocess.Popen:
        home = self._home(len(self.processes))
        home.mkdir(parents=True)
        own = {"PYTHONPATH": str(Path(__file__).parents[2]), "TMPDIR": str(home), "OMP_NUM_THREADS": "1"}
        with open(home / "log", "w") as log:
            command = [sys.executable, "-c", _GUARDED_DASK, *arguments, *_LOOPBACK]
            self.processes.append(subprocess.Popen(command, cwd=home, env=os.environ | own, stderr=log))
        return self.processes[-1]

    def _wait_for_log(self, process: subprocess.Popen, mark: str) -> str:
        """Return the word after a mark in a process's log."""
        log = self._home(self.processes.index(process)) / "log"
        while f"{mark} " not in log.read_text():
            if process.poll() is not None:
                raise RuntimeError(log.read_text())
            time.sleep(0.05)
        return log.read_text().partition(mark)[2].split()[0]
