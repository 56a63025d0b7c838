"""What a frame's pictures and HTML report cost. `--poster FILE` draws the README's picture instead."""

import argparse
import io
import sys
import tempfile
from pathlib import Path

from frame_grid import frame_text
from measure import best_of, process
from PIL import Image

from structsolve import solve_frame
from structsolve.frame.digest import digest_result
from structsolve.report.frame_html import frame_html
from structsolve.report.frame_plots import frame_pictures
from structsolve.report.frame_summary import frame_summary
from structsolve.report.frame_tables import frame_tables

CONFIGS = Path(__file__).resolve().parents[1] / "configs"


def poster(path):
    pictures = frame_pictures(digest_result(solve_frame(CONFIGS / "portal.yaml")))
    names = ("model", "loads-wind", "moment-ULS_snow", "deflection-ULS_wind")
    tiles = [Image.open(io.BytesIO(pictures[f"{name}.png"])) for name in names]
    width, upper, lower = tiles[0].width, *(max(tile.height for tile in tiles[n : n + 2]) for n in (0, 2))
    sheet = Image.new("RGB", (2 * width, upper + lower), "white")
    for index, tile in enumerate(tiles):
        sheet.paste(tile, (index % 2 * width, index // 2 * upper))
    sheet.save(path, optimize=True)


def measure(name, path, repeats):
    digest = digest_result(solve_frame(path))
    seconds, pictures = best_of(repeats, lambda: frame_pictures(digest))
    arguments = (digest, frame_summary(digest), frame_tables(digest), {}, path.name, path.read_bytes())
    page, _ = best_of(20, lambda: frame_html(*arguments))
    print(
        f"{name}: {len(pictures)} pictures in {seconds:.2f} s; the page without them in {1e3 * page:.1f} ms"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--poster", type=Path)
    if path := parser.parse_args().poster:
        return poster(path)
    combinations = "combinations:\n" + "".join(f"  C{n}: {{load: {1 + n / 50}}}\n" for n in range(50))
    texts = {
        "T-structure": (CONFIGS / "t_structure.yaml").read_text(),
        "990 members, 50 combinations": frame_text(16, 30) + combinations,
        "10,100 members": frame_text(50, 100),
        "100,250 members": frame_text(200, 250),
    }
    with tempfile.TemporaryDirectory() as folder:
        for options in ((), ("--no-plots",)):
            command = [sys.executable, "-m", "structsolve", "frame", CONFIGS / "t_structure.yaml", *options]
            print("Whole process", *options, f"{process(command, folder, 5).cpu_seconds:.2f} s")
        for name, text in texts.items():
            path = Path(folder, "frame.yaml")
            path.write_text(text)
            measure(name, path, 2)


if __name__ == "__main__":
    main()
