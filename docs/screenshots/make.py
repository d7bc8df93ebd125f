"""Takes the README's pictures of the simulated clinic, from a fresh demo."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

HERE = Path(__file__).parent


def enter(browser: Browser, url: str, who: str, width: int, height: int) -> Page:
    page = browser.new_page(viewport={"width": width, "height": height}, locale="en-GB")
    page.goto(url)
    page.get_by_role("button", name=f"Enter as {who}").click()
    page.wait_for_load_state("networkidle")
    return page


def take(browser: Browser, url: str) -> None:
    desk = enter(browser, url, "clinician", 1366, 800)
    while "AUROC" not in desk.request.get(f"{url}clinic/simulated/patients/").text():
        desk.wait_for_timeout(2000)
    desk.wait_for_timeout(8000)  # For everyone to be scored with the new model.
    desk.goto(f"{url}clinic/simulated/")
    desk.screenshot(path=HERE / "worklist.png")
    desk.get_by_role("listitem").filter(has_text="Injection due").get_by_role("link").first.click()
    desk.wait_for_timeout(1500)
    desk.screenshot(path=HERE / "chart.png")

    phone = enter(browser, url, "patient", 390, 800)
    phone.get_by_role("button", name="Headache started").wait_for()
    phone.screenshot(path=HERE / "phone.png")


def main() -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, HERE.parents[1] / "manage.py", "demo", "--port", str(port)]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        env = os.environ | {"CEPHALOG_DATA_DIR": folder, "DATABASE_URL": "", "REDIS_URL": ""}
        with subprocess.Popen(
            list(map(str, command)), env=env, stdout=subprocess.PIPE, text=True
        ) as demo:
            try:
                url = next(line for line in demo.stdout or () if "Open " in line).split()[-1]
                take(playwright.chromium.launch(executable_path=shutil.which("chromium")), url)
            finally:
                demo.terminate()


if __name__ == "__main__":
    main()
