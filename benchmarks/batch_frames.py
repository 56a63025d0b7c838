"""Time one command over many different frame files, one in a hundred of them bad, and check every outcome.

python benchmarks/batch_frames.py [--count 1000] [--jobs N]
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TABLES = ("displacements.csv", "reactions.csv", "members.csv", "extremes.csv", "envelope.csv")
FAULTS = (("section:", "secton:"), ("210 GPa", "210 kg"), ("fixed", "roller"), ("]}", "}"), ("units", "#"))


def frame_text(draw):
    """Return a frame of 1 to 3 bays and storeys, with tapered beams, two cases and a combination."""
    bays, storeys = draw.randint(1, 3), draw.randint(1, 3)
    span, height = draw.uniform(4, 9), draw.uniform(3, 4.5)
    grid = [(i, j) for i in range(bays + 1) for j in range(storeys + 1)]
    beams = {f"b{i}_{j}": f"n{i - 1}_{j}, n{i}_{j}" for i, j in grid if i and j}
    columns = {f"c{i}_{j}": f"n{i}_{j - 1}, n{i}_{j}" for i, j in grid if j}
    depths = f"[{draw.uniform(0.5, 0.8):.3f}, {draw.uniform(0.3, 0.5):.3f}]"
    lines = [
        "units: {length: m, force: kN}",
        "materials: {steel: {E: 210 GPa, nu: 0.3, density: 7850 kg/m3}}",
        f"sections: {{beam: {{shape: i, h: {depths}, b: 0.18, tf: 0.0135, tw: 0.0086}}}}",
        "nodes:",
        *(f"  n{i}_{j}: [{i * span:.3f}, {j * height:.3f}]" for i, j in grid),
        "members:",
        *(f"  {name}: {{section: beam, nodes: [{ends}]}}" for name, ends in beams.items()),
        *(f"  {name}: {{section: HE 220 AA, nodes: [{ends}]}}" for name, ends in columns.items()),
        "supports:",
        *(f"  n{i}_0: fixed" for i in range(bays + 1)),
        "loads:",
        f"  dead: [self_weight, {{member: [{', '.join(beams)}], q: {-draw.uniform(5, 30):.2f}}}]",
        f"  wind: [{{node: n0_{storeys}, fx: {draw.uniform(5, 40):.2f}}}]",
        "combinations: {ULS: {dead: 1.35, wind: 1.5}}",
    ]
    return "\n".join(lines) + "\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--jobs")
    options = parser.parse_args()
    draw = random.Random(0)
    bad = [f"f{number:05}" for number in draw.sample(range(options.count), options.count // 100)]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "frames").mkdir()
        for number in range(options.count):
            name, text = f"f{number:05}", frame_text(draw)
            if name in bad:
                text = text.replace(*FAULTS[bad.index(name) % len(FAULTS)])
            Path(scratch, "frames", f"{name}.yaml").write_text(text)
        command = [sys.executable, "-m", "structsolve", "frame", "frames", "--no-plots"]
        command += ["--jobs", options.jobs] if options.jobs else []
        for label, extra in (("first run", []), ("--resume", ["--resume"])):
            started = time.perf_counter()
            run = subprocess.run(command + extra, cwd=scratch, capture_output=True, text=True)
            seconds = time.perf_counter() - started
            complete = {
                summary.parent.name
                for summary in Path(scratch).glob("results/*/summary.json")
                if json.loads(summary.read_bytes())["status"] == 0
                and all(summary.with_name(table).is_file() for table in TABLES)
            }
            named = sum(f"{name}.yaml" in run.stderr for name in bad)
            print(
                f"{label}: {seconds:.1f} s, {options.count / seconds:.0f} files a second; exit status "
                f"{run.returncode}; {named} of {len(bad)} bad files named; {len(complete)} complete"
            )
            if named != len(bad) or complete & set(bad) or len(complete) != options.count - len(bad):
                sys.exit(run.stderr)


if __name__ == "__main__":
    main()
