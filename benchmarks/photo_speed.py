"""The time of `bridge extract` on large files, once started: decoding, reading and every output file.

python benchmarks/photo_speed.py
"""

import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image

from structsolve.api.photo import extract_report
from structsolve.inputs.examples import example


def main():
    sample = Image.open(example("bridge_photo"))
    extract_report(example("bridge_photo"))
    with tempfile.TemporaryDirectory() as folder:
        for megapixels in (12, 48):
            width = round((1.5e6 * megapixels) ** 0.5)
            pixels = np.array(sample.resize((width, round(width / 1.5))))
            # Sensor noise makes the file as large, and as slow to decode, as a phone's.
            pixels = np.minimum(pixels, 243) + np.random.default_rng(0).integers(
                12, size=pixels.shape, dtype=np.uint8
            )
            path = Path(folder, "photo.jpg")
            Image.fromarray(pixels).save(path, quality=92)
            runs = []
            for _ in range(5):
                wall, cpu = time.perf_counter(), time.process_time()
                extract_report(path)
                runs.append((time.perf_counter() - wall, time.process_time() - cpu))
            wall, cpu = map(median, zip(*runs, strict=True))
            size = path.stat().st_size / 1e6
            print(f"{megapixels} megapixels, {size:.1f} MB: {wall:.2f} s wall, {cpu:.2f} s CPU")


if __name__ == "__main__":
    main()
