import socket
import sys
from pathlib import Path

import pytest

from structsolve.batch import cluster as dask_workers
from structsolve.batch.pool import Pool
from structsolve.inputs.examples import example
from structsolve.model.errors import InputError, NoAnswerError
from tests.batch.local_cluster import LocalCluster

NUMBERS = {f"n{number}.txt": number for number in range(20)}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with LocalCluster(tmp_path_factory.mktemp("cluster")) as running:
        running.add_worker(wait=False)
        running.add_worker()
        yield running


def test_results_and_errors_equal_the_local_ones(cluster, inputs, program, contents):
    names = [*inputs({**NUMBERS, "b/n1.txt": 7, "bad.txt": "bad", "free.txt": "mechanism"}), "missing.txt"]
    local = program("power", *names, "--out", "local")
    remote = program("power", *names, "--cluster", cluster.address)
    assert remote.returncode == local.returncode == 2
    assert sorted(remote.stderr.splitlines()) == sorted(local.stderr.splitlines())
    assert contents("results") == contents("local")
    assert "21 up to date" in program("power", *names, "--resume").stdout


@pytest.mark.parametrize(
    "command",
    [
        ("frame", "a.yaml", "b.yaml"),
        ("seismic", "simulate", "office4", "suite.csv"),
        ("seismic", "ida", "office4", "suite.csv", "--levels", "0.1,0.2", "--no-network"),
    ],
    ids=["frame", "simulate", "ida"],
)
def test_the_solvers_need_no_shared_disk(cluster, cli, inputs, contents, command):
    frame = example("t_structure").read_text()
    inputs({"a.yaml": frame, "b.yaml": frame, "suite.csv": "file\nr.csv\ns.csv\n"})
    for name, peak in (("r.csv", 0.2), ("s.csv", -0.3)):
        inputs({name: f"time [s],acceleration [g]\n0,0\n0.1,{peak}\n0.2,-0.1\n0.3,0\n"})
    assert cli(*command, "--no-plots", "--jobs", 1, "--out", "local").exit_code == 0
    assert cli(*command, "--no-plots", "--cluster", cluster.address).exit_code == 0
    assert contents("results") == contents("local")


def test_a_batch_outlives_a_killed_worker(cluster, inputs, start, program, contents, until, tmp_path):
    names = inputs({**NUMBERS, "n9.txt": f"9 {tmp_path / 'gate'}"})
    process = start("power", *names, "--cluster", cluster.address)
    (held,) = until(lambda: list(Path().glob("gate.*")))
    (worker,) = [node for node in cluster.processes if node.pid == int(held.suffix[1:])]
    worker.kill()
    worker.wait()
    Path("gate").touch()
    assert process.communicate(timeout=120)[1] == "" and process.returncode == 0
    assert len(list(Path().glob("gate.*"))) == 2
    program("power", *names, "--out", "local")
    assert contents("results") == contents("local")
    cluster.add_worker()


def test_another_release_on_the_workers_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(dask_workers, "__version__", "0.0.1")
    with pytest.raises(InputError, match="another release"):
        list(Pool(cluster=cluster.address).map(abs, [1]))


def test_a_cluster_with_no_worker_or_no_scheduler_ends_the_batch(inputs, start, tmp_path, monkeypatch):
    with LocalCluster(tmp_path) as empty:
        monkeypatch.setattr(dask_workers, "_PATIENCE_SECONDS", 0.5)
        with pytest.raises(NoAnswerError, match="no worker"):
            list(Pool(cluster=empty.address, notify=str).map(abs, [1]))
        process = start("power", *inputs(NUMBERS), "--cluster", empty.address)
        assert "no worker. Waiting" in process.stderr.readline()
        empty.scheduler.kill()
        stderr = process.communicate(timeout=120)[1]
        assert process.returncode == 3 and "is gone" in stderr and "Traceback" not in stderr


def test_a_wrong_address_or_a_missing_extra_is_bad_input(monkeypatch):
    monkeypatch.setattr(dask_workers, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        for wrong, message in ((address, "No Dask scheduler answers"), ("127.0.0.1", "not a scheduler's")):
            with pytest.raises(InputError, match=message):
                list(Pool(cluster=wrong).map(abs, [1]))
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(InputError, match="`cluster` extra"):
            list(Pool(cluster=address).map(abs, [1]))
