"""Time the bridge page in headless Chromium, from a keystroke to the new result on the page.

python benchmarks/bridge_page.py [--screenshot docs/images/web.png]
"""

import argparse
import shutil
import subprocess
import sys

import numpy as np
from measure import best_of
from playwright.sync_api import sync_playwright

from structsolve.api.bridge import bundled_model
from structsolve.api.bridge_page import bridge_answer
from structsolve.inputs.examples import example

EDITS = 20
_TIMED_EDIT = """([id, value]) => new Promise((resolve) => {
  const input = document.getElementById(id), started = performance.now();
  const done = () => requestAnimationFrame(() => resolve(performance.now() - started));
  new MutationObserver(done).observe(document.getElementById("answer"), { childList: true });
  input.value = value;
  input.dispatchEvent(new Event("input", { bubbles: true }));
})"""


def time_edits(page, case):
    page.wait_for_selector("body:not(.busy)")
    with page.expect_request("**/api/bridge") as sent:
        times = [page.evaluate(_TIMED_EDIT, ["top", str(5 + edit % 6)]) for edit in range(EDITS)]
    cpu, _ = best_of(3, lambda: bridge_answer(sent.value.post_data_buffer, bundled_model("pikan")))
    assert page.locator("#error").is_hidden()
    print(f"| {case} | {np.median(times):.0f} | {max(times):.0f} | {cpu * 1e3:.0f} |")


def drive(page, screenshot):
    print("| Bridge | Median [ms] | Slowest [ms] | The server's CPU [ms] |")
    page.wait_for_selector("#mass")
    time_edits(page, "Warren, 5 panels")
    page.fill("#design-name", "Warren, typed")
    page.click("#keep button")
    page.fill("#panels", "20")
    time_edits(page, "Warren, 20 panels")
    page.set_input_files("#photo", example("bridge_photo"))
    page.wait_for_selector("#answer table", timeout=120_000)
    time_edits(page, "Photo, the table over 12 usual sizes")
    page.fill("#span", "500")
    page.fill("#strands", "4")
    time_edits(page, "Photo, width unknown")
    page.fill("#width", "80")
    time_edits(page, "Photo, all sizes given")
    if screenshot:
        page.fill("#design-name", "From the photo")
        page.click("#keep button")
        page.screenshot(path=screenshot, full_page=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshot")
    screenshot = parser.parse_args().screenshot
    command = [sys.executable, "-m", "structsolve", "bridge", "serve", "--port", "0"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1240, "height": 760})
            page.goto(server.stdout.readline().split()[4].rstrip("."))
            drive(page, screenshot)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
