"""The present code beside an earlier commit: two web servers, on copies of one SQLite database."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from itertools import count
from pathlib import Path

from benchmarks import harness
from benchmarks.service import api, databases, server

MOST_SLOWDOWN = 1.25
CHART, API = "/clinic/bench/patients/{patient}/", "/api/v1/patients/{patient}/"
FOR_STAFF = [
    *(f"/clinic/bench/{page}" for page in ("", "patients/", "outcomes", "models", "audit")),
    *(CHART + page for page in ("", "attacks", "treatments", "diagnosis", "paper", "hand-over")),
    *(f"/clinic/bench/export?format=csv&kind={kind}" for kind in ("days", "summaries")),
    *(API + call for call in ("review", "record.json", "record.fhir", "summary.pdf")),
]
FOR_PATIENTS = [API + call for call in ("days", "summary", "attacks", "setup")]

# Each side runs these with its own code, so they use only what every release's benchmarks have.
SEED = "from benchmarks import seed; seed.clinic(100)"
SIGN_IN = """
import json
from benchmarks.service import server
from diary.models import Clinic
clinic, web = Clinic.objects.get(), server.Web(0, [])
patient = clinic.patients.filter(injections__isnull=False).earliest("pk")
staff, own = web.browser(server.administrator(clinic)), web.program(server.account(patient))
print(json.dumps([patient.pk, staff.headers, own.headers]))
"""

Calls = dict[str, Callable[[], bytes]]


def run(options: Namespace) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        archive = subprocess.check_output(["git", "archive", options.against])
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder / "code", filter="data")
        then, now = Side(folder / "code", folder / "then"), Side(Path.cwd(), folder / "now")
        then.manage("shell", "-c", SEED)
        then.manage("retrain", "--clinic", "bench", "response")  # It also scores everyone.
        shutil.copytree(then.data, now.data)
        now.manage("migrate")
        with then.serving() as earlier, now.serving() as present:
            times = {name: _compare(earlier[name], present[name]) for name in present}

    rows = [
        [name, f"{old:.1f} ms", f"{new:.1f} ms", f"{new / old:.2f}×", "yes" if is_same else ""]
        for name, (old, new, is_same) in sorted(times.items(), key=lambda t: t[1][0] / t[1][1])
    ]
    harness.table(["Call", options.against, "Now", "Takes", "Same bytes"], rows)
    options.missed |= any(new > MOST_SLOWDOWN * old for old, new, _ in times.values())


def _compare(old: Callable[[], bytes], new: Callable[[], bytes]) -> tuple[float, float, bool]:
    is_same = old() == new()
    old_ms, new_ms = harness.milliseconds(old, new, repeats=60, patience=4)
    return old_ms, new_ms, is_same


class Side:
    """One version of the code, and its data folder."""

    def __init__(self, code: Path, data: Path) -> None:
        self.code, self.data = code, data
        self.env = os.environ | {
            "CEPHALOG_DATA_DIR": str(data),
            "DJANGO_SETTINGS_MODULE": "benchmarks.service.settings",
        }

    def manage(self, *arguments: str) -> bytes:
        command = [sys.executable, "-m", "django", *arguments]
        return subprocess.check_output(command, cwd=self.code, env=self.env)

    @contextmanager
    def serving(self) -> Iterator[Calls]:
        patient, staff, own = json.loads(self.manage("shell", "-v0", "-c", SIGN_IN))
        port = databases.free_port()
        command = [sys.executable, "-m", "django", "web", "--port", str(port)]
        with subprocess.Popen(
            command, cwd=self.code, env=self.env, stderr=subprocess.DEVNULL
        ) as web:
            try:
                server.wait_until(lambda: server.is_ready(port), 60)
                yield _calls(patient, server.Caller(port, **staff), server.Caller(port, **own))
            finally:
                web.terminate()


def _calls(patient: int, staff: server.Caller, own: server.Caller) -> Calls:
    def get(caller: server.Caller, path: str) -> Callable[[], bytes]:
        return lambda: caller(path.format(patient=patient))

    root, cursor = API.format(patient=patient), 0
    days = (str(date(1990, 1, 1) + timedelta(n)) for n in count())

    def sync(entries: int) -> bytes:
        nonlocal cursor
        changes = [api.entry(next(days), number) for number in range(entries)]
        reply = own(root + "sync", {"changes": changes, "cursor": cursor})
        cursor = json.loads(reply)["cursor"]
        return reply

    return {
        **{path: get(staff, path) for path in FOR_STAFF},
        **{path: get(own, path) for path in FOR_PATIENTS},
        "A new phone’s first sync": lambda: own(root + "sync", {"cursor": 0}),
        "Save one entry": lambda: own(root + "check-ins", {"date": next(days), "headache": True}),
        "Sync one entry": lambda: sync(1),
        "Sync 50 entries": lambda: sync(50),
    }
