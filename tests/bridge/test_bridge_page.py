"""The page, driven in headless Chromium against `bridge serve` on a free local port."""

import shutil
import subprocess
import sys

import httpx
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from structsolve import predict_bridge
from structsolve.inputs.examples import example
from structsolve.report.bridge_tables import figures

PHOTO = example("bridge_photo.jpg")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The server's address, and the empty folder that is both its working and its temporary one."""
    folder = tmp_path_factory.mktemp("server")
    command = [sys.executable, "-m", "structsolve", "bridge", "serve", "--port", "0"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", str(folder))
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)
    with process:
        yield process.stdout.readline().split()[4].rstrip("."), folder
        process.terminate()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("There is no Chromium on the PATH. Debian's package is `chromium`.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser, server):
    """Open the page. No script may fail, and nothing may be fetched from another address."""
    faults, pages = [], []

    def opened(**options):
        page = browser.new_page(**options)
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith((server[0], "data:", "blob:")) or faults.append(r.url))
        page.goto(server[0])
        expect(page.locator("#mass")).to_have_text("116 g")
        pages.append(page)
        return page

    yield opened
    for page in pages:
        page.close()
    assert not faults


def settle(page):
    page.wait_for_selector("body:not(.busy)")


def centre(page, selector):
    page.locator("#canvas").scroll_into_view_if_needed()
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def use(page, tool, *selectors):
    page.click(f"[data-tool={tool}]")
    for selector in selectors:
        page.mouse.click(*centre(page, selector))
    settle(page)


def downloaded(page, path):
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(path)
    return predict_bridge(path)


def test_upload_correct_predict_and_compare(open_page, server, tmp_path):
    page = open_page(viewport={"width": 1200, "height": 900})
    page.fill("#design-name", "<b>typed</b>")
    page.click("#keep button")

    page.set_input_files("#photo", PHOTO)
    expect(page.locator("#answer tbody tr")).to_have_count(12)
    expect(page.locator("#load")).to_have_count(0)
    expect(page.locator("[data-member]")).to_have_count(21)
    for field, value in {"#span": "500", "#width": "80", "#strands": "4"}.items():
        page.fill(field, value)
    settle(page)
    as_read = predict_bridge(PHOTO, span="500 mm", width="80 mm", strands=4)
    expect(page.locator("#mass")).to_have_text(f"{figures(as_read.mass.value * 1e3)} g")

    member = page.locator("[data-member]").nth(8).get_attribute("data-member")
    first, second = (f"[data-joint={name}]" for name in member.split("-"))
    use(page, "delete", f"[data-member={member}]")
    assert float(page.inner_text("#mass").split()[0]) < as_read.mass.value * 1e3 - 1
    use(page, "member", first, second)
    expect(page.locator("#mass")).to_have_text(f"{figures(as_read.mass.value * 1e3)} g")
    use(page, "joint", f"[data-member={member}]")
    expect(page.locator("[data-member]")).to_have_count(22)
    use(page, "delete", "[data-joint=M]")
    expect(page.locator("[data-member]")).to_have_count(20)
    for _ in range(2):
        page.click("#undo")
        settle(page)

    page.click("[data-tool=move]")
    x, y = min((centre(page, f"[data-joint={name}]") for name in "EFGH"), key=lambda point: point[1])
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y - 40, steps=4)
    page.mouse.up()
    settle(page)
    corrected = downloaded(page, tmp_path / "bridge.yaml")
    assert corrected.mechanics.bridge.height > 1.1 * as_read.mechanics.bridge.height
    expect(page.locator("#ideal")).to_have_text(f"{figures(corrected.ideal_load)} N")
    assert float(page.inner_text("#load").split()[0]) == pytest.approx(corrected.load.value, rel=0.006)

    page.click("#keep button")
    rows = page.locator("#designs tbody tr")
    expect(rows).to_have_count(2)
    loads = [float(rows.nth(i).locator("td").nth(1).inner_text().split()[0]) for i in range(2)]
    assert loads == sorted([55.4, float(page.inner_text("#load").split()[0])], reverse=True)
    rows.filter(has_text="<b>typed</b>").get_by_text("Show").click()
    expect(page.locator("#mass")).to_have_text("116 g")
    assert not [path for path in server[1].rglob("*") if path.is_file()]


def test_typing_and_errors_on_a_phone(open_page, tmp_path):
    page = open_page(viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    page.touchscreen.tap(*centre(page, "[data-member=U2-U3]"))
    page.fill("#member-strands", "9")
    expect(page.locator("#weakest")).not_to_have_text("U2-U3")
    page.select_option("#type", "pratt")
    page.fill("#top", "10")
    page.fill("#span", "600")
    settle(page)
    pratt = predict_bridge(
        type="pratt", span="600mm", height="120mm", panels=5, width="80mm", strands=4, top=10
    )
    expect(page.locator("#ideal")).to_have_text(f"{figures(pratt.ideal_load)} N")
    page.click("#keep button")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.fill("#web", "-3")
    expect(page.locator("#error")).to_have_text("strands.web: '-3' must be at least 1.")
    expect(page.locator("#load")).to_have_count(0)
    page.get_by_text("No drawing").click()
    page.click("#manual button")
    manual = predict_bridge(beam_length="100 mm", angle=60, beams=60, strands=4)
    expect(page.locator("#load")).to_have_text(f"{figures(manual.load.value)} N")
    page.set_input_files("#file", example("bridge_kingpost"))
    expect(page.locator("#weakest")).to_have_text("AD")

    (tmp_path / "broken.jpg").write_bytes(b"not a picture")
    page.set_input_files("#photo", tmp_path / "broken.jpg")
    expect(page.locator("#error")).to_contain_text("The picture")
    Image.new("RGB", (400, 300), "white").save(tmp_path / "blank.png")
    page.set_input_files("#photo", tmp_path / "blank.png")
    expect(page.locator("#accept")).to_be_visible()
    expect(page.locator("#notice")).to_be_visible()
    expect(page.locator("#answer")).to_be_empty()


def test_the_server_is_local_and_caps_uploads(server):
    address = server[0]
    assert address.startswith("http://127.0.0.1:")
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        for path, size in (("api/photo", 40_000_001), ("api/bridge", 1_000_001)):
            response = client.post(path, content=bytes(size))
            assert response.status_code == 413
            assert "limit" in response.json()["error"]
        assert client.post("api/parameters", content=b"[1]").status_code == 400
        outside = {"beam_length": "5 m", "angle": "60", "beams": "60"}
        assert client.post("api/parameters", json=outside).status_code == 422


def test_a_port_in_use_gets_a_message(cli, server):
    result = cli("bridge", "serve", "--port", server[0].rstrip("/").rsplit(":", 1)[1])
    assert result.exit_code == 2
    assert "--port" in result.stderr
