import csv
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw

from structsolve.api.photo import extract_truss
from structsolve.bridge.vision.marker import MARKER_SIDE, find_marker, marker_cells
from structsolve.bridge.vision.scoring import score
from structsolve.bridge.vision.synthetic.scenes import trial_scene
from structsolve.inputs.examples import example
from structsolve.report import photo_marker

# A Warren truss of 3-4-5 triangles, drawn by Pillow and not by the renderer that trained the network.
JOINTS = np.array(
    [(100, 500), (250, 300), (400, 500), (550, 300), (700, 500), (850, 300), (1000, 500)], float
)
MEMBERS = np.array([(i, i + step) for step in (1, 2) for i in range(7 - step)])


def warren(size=(1300, 700)):
    image = Image.new("RGB", size, "white")
    pen = ImageDraw.Draw(image)
    for bar in JOINTS[MEMBERS]:
        pen.line(bar.ravel().tolist(), "navy", 5)
    pen.line((100, 580, 1000, 580), "black", 2)
    for x in (100, 1000):
        pen.line((x, 520, x, 595), "black", 2)
    pen.text((510, 545), "900 mm", "black", font_size=26)
    return image


def summary(name):
    return json.loads(Path("results", name, "summary.json").read_text())


def test_a_drawing_gives_its_joints_lengths_and_angles(cli):
    warren().save("warren.png")
    assert cli("bridge", "extract", "warren.png", "--no-plots").exit_code == 0
    truss = json.loads(Path("results/warren/truss.json").read_text())
    assert np.array(truss["joints"]) == pytest.approx(JOINTS, abs=4)
    assert truss["members"] == sorted(MEMBERS.tolist())
    with open("results/warren/members.csv") as file:
        for row in csv.DictReader(file):
            length, angle = (250 / 900, 53.13) if float(row["angle [deg]"]) > 20 else (300 / 900, 0)
            assert float(row["length [span]"]) == pytest.approx(length, rel=0.01)
            assert float(row["angle [deg]"]) == pytest.approx(angle, abs=0.5)
    assert "span: unknown" in Path("results/warren/bridge.yaml").read_text()


def test_the_sample_photo_is_read_and_drawn(cli):
    assert cli("bridge", "extract", example("bridge_photo")).exit_code == 0
    assert (summary("bridge_photo")["joints"], summary("bridge_photo")["members"]) == (12, 21)
    assert Image.open("results/bridge_photo/overlay.png").width == 1200


def test_joints_are_in_the_upright_files_own_pixels(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    warren().resize((3900, 2100)).transpose(Image.Transpose.ROTATE_90).save(tmp_path / "phone.jpg", exif=exif)
    reading = extract_truss((tmp_path / "phone.jpg").read_bytes())
    assert reading.joints == pytest.approx(3 * JOINTS, abs=12)
    assert reading.straighten(reading.joints) == pytest.approx(reading.points, abs=0.004)


def test_a_small_truss_in_a_tall_picture_is_found(tmp_path):
    page = Image.new("RGB", (1500, 2000), "white")
    page.paste(warren().reduce(3), (900, 1500))
    page.save(tmp_path / "page.png")
    assert score(extract_truss(tmp_path / "page.png"), JOINTS / 3 + [900, 1500], MEMBERS).f1 == 1


def test_the_printed_marker_gives_the_span(cli):
    image = warren()
    image.paste(Image.fromarray(~marker_cells()).resize((140, 140), Image.Resampling.NEAREST), (1080, 360))
    image.save("marked.png")
    assert cli("bridge", "extract", "marked.png", "--no-plots").exit_code == 0
    assert summary("marked")["span_mm"] == pytest.approx(900 / 140 * 80, rel=0.01)
    assert "span: unknown" not in Path("results/marked/bridge.yaml").read_text()


def test_the_marker_sheet_shows_the_marker_at_its_size(cli):
    assert cli("bridge", "marker").exit_code == 0
    assert Path("results/marker/marker.pdf").read_bytes().startswith(b"%PDF")
    photo_marker.marker_sheet(marker_cells(), MARKER_SIDE).savefig("sheet.png", dpi=127)  # 5 pixels a mm
    corners = find_marker(np.array(Image.open("sheet.png").convert("RGB")))
    assert np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1) == pytest.approx(400, abs=1.5)


@pytest.mark.parametrize(
    ("image", "advice"),
    [
        (lambda: Image.new("RGB", (640, 480), "grey"), "No truss"),
        (lambda: Image.fromarray(trial_scene(2000, "nothing", (600, 400)).image), "No truss"),
        (lambda: warren((900, 700)), "cut off at the picture's right edge"),
        (lambda: warren().crop((0, 360, 1300, 700)), "truss"),
    ],
)
def test_a_refusal_exits_3_and_still_writes_the_draft(cli, image, advice):
    image().save("bad.png")
    result = cli("bridge", "extract", "bad.png")
    assert result.exit_code == 3
    assert advice in " ".join(result.stderr.split())
    assert {"overlay.png", "bridge.yaml", "truss.json"} <= {
        path.name for path in Path("results/bad").iterdir()
    }
    assert Path("results/bad/bridge.yaml").read_text().startswith("# A draft")


def test_a_file_that_is_no_picture_exits_2(cli):
    Path("notes.jpg").write_text("not a picture")
    result = cli("bridge", "extract", "notes.jpg")
    assert result.exit_code == 2
    assert "notes.jpg" in result.stderr


def test_the_network_beats_the_corner_pipeline_on_cluttered_renders(tmp_path):
    scores = {"network": [], "corners": []}
    for seed in range(6):
        scene = trial_scene(seed, size=(750, 500))
        Image.fromarray(scene.image).save(tmp_path / "render.jpg", quality=90)
        for method, found in scores.items():
            found.append(
                score(extract_truss(tmp_path / "render.jpg", method), scene.joints, scene.members).f1
            )
    assert np.mean(scores["network"]) > 0.9 > 0.5 > np.mean(scores["corners"])


def test_the_corner_pipeline_finds_corners_and_draws_its_steps(cli):
    image = Image.new("RGB", (600, 400), "white")
    corners = [(100, 300), (300, 100), (500, 300)]
    for x, y in corners:
        ImageDraw.Draw(image).circle((x, y), 2, "black")
    image.save("dots.png")
    assert cli("bridge", "extract", "dots.png", "--method", "Corners").exit_code == 0
    truss = json.loads(Path("results/dots/truss.json").read_text())
    assert np.array(truss["joints"]) == pytest.approx(np.array(corners), abs=6)
    assert len(truss["members"]) == 3
    assert Path("results/dots/steps.png").exists()


def test_training_writes_a_model_that_extract_uses(cli):
    assert cli("bridge", "train-vision", "--steps", 2, "--no-plots").exit_code == 0
    warren().save("warren.png")
    model = "results/vision/truss_picture.safetensors"
    assert Path(model).stat().st_size < 5e6
    # Two steps teach it nothing, so it must refuse the picture that the bundled network reads.
    assert cli("bridge", "extract", "warren.png", "--model", model, "--no-plots").exit_code == 3
