import re
import subprocess
import sys

import pytest
import requests

from tests.servers import ROOT, environment, eventually, running

pytestmark = pytest.mark.packaging


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_cephalog_runs_the_demo_from_another_folder(source, tmp_path):
    target = f"git+file://{ROOT}"
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", tmp_path, ROOT], check=True)
        target = next(tmp_path.glob("*.whl"))
    programs = tmp_path / "venv" / "bin"
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    subprocess.run(
        [programs / "pip", "install", "-q", "-c", ROOT / "requirements.txt", target], check=True
    )
    (tmp_path / "tasks.py").write_text("raise SystemExit('A stray module was imported.')")

    with running([programs / "cephalog", "demo"], environment(tmp_path / "data"), tmp_path) as url:
        browser = requests.Session()
        browser.get(url)
        browser.post(f"{url}/demo/clinician", {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
        eventually(lambda: "AUROC" in browser.get(f"{url}/clinic/simulated/patients/").text, 300)
        pages = (
            browser.get(f"{url}/clinic/simulated/patients/").text
            + browser.get(f"{url}/diary/").text
        )
        assert browser.get(f"{url}/api/v1/patients/1/summary.pdf").content.startswith(b"%PDF")
        assets = set(re.findall(r'"(/static/[^"]+)"', pages))
        assert len(assets) > 20
        assert {browser.get(url + asset).status_code for asset in assets} == {200}
