"""Score both methods on renders that training and tuning never saw, and on a folder of labelled pictures.

    python benchmarks/photo_accuracy.py [--count 200] [--labelled FOLDER] [--model FILE]

A label is NAME.json beside NAME.jpg, in the form of truss.json. Tuning used the seeds from 5000 up.
"""

import argparse
import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from structsolve.api.photo import METHODS, extract_truss
from structsolve.bridge.vision.scoring import score
from structsolve.bridge.vision.synthetic.scenes import trial_scene


def as_jpeg(scene, *, exif=False):
    """The scene as a camera saves it; phones also record the lens, in whole millimetres."""
    tags, file = Image.Exif(), io.BytesIO()
    if exif:
        millimetres = round(43.27 * scene.focal_length / np.hypot(*scene.image.shape[:2]))
        tags.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = millimetres
    Image.fromarray(scene.image).save(file, "JPEG", quality=88, exif=tags)
    return file.getvalue()


def cut_off(scene, seed):
    """The scene without the last 5 to 25% of one end of its truss."""
    x = scene.joints[:, 0]
    lost = np.random.default_rng(seed).uniform(0.05, 0.25) * np.ptp(x)
    kept = slice(int(x.min() + lost), None) if seed % 2 else slice(int(x.max() - lost))
    return replace(scene, image=scene.image[:, kept])


def summarise(title, results):
    accepted, f1, error = np.array(results, float).T
    accepted = accepted > 0
    print(
        f"{title}: {len(results)} pictures, {accepted.sum()} accepted, "
        f"{(accepted & (f1 == 1)).sum()} exactly right, "
        f"{(accepted & (error < 0.02)).sum()} with every length within 2% "
        f"({(accepted & (error < 0.05)).sum()} within 5%), "
        f"{(accepted & (f1 < 0.5)).sum()} accepted with F1 under 0.5; "
        f"mean F1 {np.mean(f1 * accepted):.3f} with refusals as 0, {f1.mean():.3f} with their drafts",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200, help="photos; each other set has a quarter as many")
    parser.add_argument("--labelled", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--exif", action="store_true", help="record the lens in each rendered photo")
    options = parser.parse_args()
    few = options.count // 4

    def compare(title, cases):
        results = {method: [] for method in METHODS}
        for source, *truth in cases:
            for method in METHODS:
                reading = extract_truss(source, method, model=options.model)
                found = score(reading, *truth)
                results[method].append((reading.refusal is None, found.f1, found.length_error))
        for method, rows in results.items():
            if rows:
                summarise(f"{title}, {method}", rows)

    for kind, seeds in (("photo", range(options.count)), ("drawing", range(1000, 1000 + few))):
        scenes = (trial_scene(seed, kind) for seed in seeds)
        exif = options.exif and kind == "photo"
        compare(f"rendered {kind}s", ((as_jpeg(s, exif=exif), s.joints, s.members, s.points) for s in scenes))

    for title, scenes in (
        ("no truss", (trial_scene(seed, "nothing") for seed in range(2000, 2000 + few))),
        ("cut off", (cut_off(trial_scene(seed), seed) for seed in range(3000, 3000 + few))),
    ):
        refusals = [
            [extract_truss(as_jpeg(s), m, model=options.model).refusal for m in METHODS] for s in scenes
        ]
        for method, column in zip(METHODS, zip(*refusals, strict=True), strict=False):
            print(f"{title}, {method}: {column.count(None)} of {few} accepted", flush=True)

    if options.labelled:
        labels = {
            path.with_suffix(".jpg"): json.loads(path.read_text()) for path in options.labelled.glob("*.json")
        }
        compare(
            "labelled", ((path, np.array(t["joints"]), np.array(t["members"])) for path, t in labels.items())
        )


if __name__ == "__main__":
    main()
