"""Every feature through the command line, Python and the page: small, usual, and ten times the usual size.

    python benchmarks/wide.py [FEATURE...] [--peers]

Times are processor seconds on one thread. The command's include its start, its files and its pictures; the
others are of a call in a program that has started. `--peers` goes on to the comparisons with other programs.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from functools import cache
from pathlib import Path
from typing import NamedTuple

from measure import best_of, process  # sets the thread count, so it comes before numpy

# isort: split
import numpy as np
from frame_grid import frame_text
from PIL import Image

import structsolve
from structsolve.inputs.examples import example


class Job(NamedTuple):
    size: str
    words: list
    call: Callable | None = None
    request: tuple[str, Path] | None = None


def saved(name, text):
    Path(name).write_text(text)
    return Path(name)


def frames(analysis="{}", sizes=((2, 3), (9, 23), (29, 74))):
    for bays, storeys in sizes:
        path = saved("grid.yaml", frame_text(bays, storeys, analysis=analysis))
        size = f"{(2 * bays + 1) * storeys:,} members"
        yield Job(size, ["frame", path], lambda path=path: structsolve.solve_frame(path))


def stability():
    return frames("{order: 2, buckling: 3, modes: 6}", ((2, 3), (4, 13), (14, 40)))


def sweep():
    for count in (30, 700, 7000):
        yield Job(f"{count:,} points", ["sweep", "t_structure", "--vary", f"nodes.B.1=280:320:{count}"])


def identify():
    files = [example("damaged_beam"), example("damaged_beam_readings")]
    yield Job("the example", ["identify", *files], lambda: structsolve.identify(*files))


def record_file(seconds):
    motion = structsolve.generate_motion(77, 3, max_duration=30)
    samples = np.resize(motion.acceleration * 2 / motion.pga, round(seconds / motion.dt))
    rows = (f"{k * motion.dt:.4f},{sample:.6f}\n" for k, sample in enumerate(samples))
    return saved("record.csv", "time [s],acceleration [m/s2]\n" + "".join(rows))


def record():
    for seconds in (10, 60, 600):
        path = record_file(seconds)
        yield Job(
            f"{seconds} s",
            ["seismic", "record", path],
            lambda path=path: structsolve.response_spectrum(structsolve.read_motion(path)),
        )


def building_file(bays):
    """Return office4 with a plan of `bays` by `bays` + 1."""
    grid = f"grid: {{x: {list(range(0, 6 * bays + 7, 6))}, y: {list(range(0, 6 * bays + 1, 6))}}}"
    lines = example("office4").read_text().splitlines()
    return saved("plan.yaml", "\n".join(grid if line.startswith("grid") else line for line in lines))


def shaken(command, call):
    for bays, seconds in ((1, 10), (3, 30), (3, 300), (11, 30)):
        files = building_file(bays), record_file(seconds)
        size = f"{len(structsolve.load_building(files[0]).members.names):,} members, {seconds} s"
        yield Job(size, ["seismic", command, *files], lambda files=files: call(*files))


def simulate():
    return shaken("simulate", structsolve.simulate)


def predict():
    return shaken("predict", structsolve.predict_seismic)


def ida():
    for count in (3, 30):
        levels, records = [0.1, 0.2, 0.3, 0.45], f"generated:{count}"
        yield Job(
            f"{count} records",
            ["seismic", "ida", "office4", records, "--levels", ",".join(map(str, levels)), "--jobs", 1],
            lambda records=records, levels=levels: structsolve.incremental_dynamic_analysis(
                example("office4"), [records], levels=levels, jobs=1
            ),
        )


def bridge_file(panels):
    truss = f"{{type: pratt, span: 700, height: 110, panels: {panels}}}"
    return saved("pratt.yaml", f"units: {{length: mm, force: N}}\nwidth: 90\ntruss: {truss}\nstrands: 7\n")


def bridge():
    for panels in (2, 6, 60):
        path = bridge_file(panels)
        call = lambda path=path: structsolve.predict_bridge(path)  # noqa: E731
        yield Job(f"{panels} panels", ["bridge", "predict", path], call, ("/api/bridge", path))


def optimize():
    for panels in (2, 6):
        path = bridge_file(panels)
        yield Job(
            f"{panels} panels", ["bridge", "optimize", path], lambda p=path: structsolve.optimize_bridge(p)
        )


def photo():
    picture, path = Image.open(example("bridge_photo")), Path("photo.jpg")
    for megapixels in (0.5, 5, 50):
        width = round((1.5e6 * megapixels) ** 0.5)
        picture.resize((width, round(width / 1.5))).save(path, quality=90)
        size = f"{megapixels} megapixels"
        yield Job(
            size, ["bridge", "predict", path], lambda: structsolve.extract_truss(path), ("/api/photo", path)
        )


FEATURES = {
    feature.__name__: feature
    for feature in (
        frames,
        stability,
        sweep,
        identify,
        record,
        simulate,
        predict,
        ida,
        bridge,
        optimize,
        photo,
    )
}
PEERS = (
    ["frame_speed.py"],
    ["bridge_solvers.py"],
    ["engine_speed.py", example("office4"), example("sample_record")],
)


@cache
def page():
    from fastapi.testclient import TestClient

    from structsolve.api.bridge import Settings
    from structsolve.web.app import create_app

    return TestClient(create_app(Settings().model(None)))


def row(name, job, first):
    """The first job of a feature runs twice, which pays for imports and compiling."""
    cost = process(["structsolve", *job.words], ".", 1 + first)
    calls = [job.call, None]
    if job.request:
        calls[1] = lambda: page().post(job.request[0], content=job.request[1].read_bytes()).raise_for_status()
    cells = [f"{best_of(1 + first, call)[0]:.3f}" if call else "" for call in calls]
    print(
        f"| {name} | {job.size} | {cost.cpu_seconds:.1f} | {cost.megabytes:.0f} | {' | '.join(cells)} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=", ".join(FEATURES))
    parser.add_argument("--peers", action="store_true")
    options = parser.parse_args()
    print("| Feature | Size | Command [s] | Its memory [MB] | Python [s] | Page [s] |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for name in options.features or FEATURES:
            for number, job in enumerate(FEATURES[name]()):
                row(name, job, number == 0)
    for script, *words in PEERS * options.peers:
        subprocess.run([sys.executable, Path(__file__).with_name(script), *words], check=True)


if __name__ == "__main__":
    main()
