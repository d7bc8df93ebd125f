"""The API, pages, commands and jobs, over real HTTP with sign-in and audit on."""

import json
import subprocess
import sys
import time
from argparse import Namespace
from datetime import date, timedelta
from functools import partial
from http.client import HTTPConnection
from itertools import count
from typing import Any

from benchmarks import harness
from benchmarks.harness import milliseconds
from diary.models import Clinic, Forecast, Patient, User
from diary.services import clinics, devices

_days = (str(date(1990, 1, 1) + timedelta(n)) for n in count())


class Caller:
    def __init__(self, port: int, **headers: str) -> None:
        self.connection = HTTPConnection("127.0.0.1", port)
        self.headers = {"Content-Type": "application/json", **headers}

    def __call__(self, path: str, body: Any = None) -> bytes:
        method = "POST" if body else "GET"
        self.connection.request(method, path, body and json.dumps(body).encode(), self.headers)
        response = self.connection.getresponse()
        content = response.read()
        assert response.status in (200, 201), f"{path}: {response.status} {content[:200]!r}"
        return content


def run(options: Namespace) -> None:
    clinic = harness.clinic(options.patients)
    rows = _commands()
    with harness.server() as port:
        rows += _pages(port, clinic) + _api(port, clinic)
    harness.table(["Work", "Cephalog", "Stock DRF", "Ratio"], rows)


def _row(name: str, ours: float, stock: float = 0) -> list[str]:
    shown = f"{ours / 1000:.1f} s" if ours > 300 else f"{ours:.1f} ms"
    return [name, shown, *([f"{stock:.1f} ms", f"{stock / ours:.1f}×"] if stock else ["", ""])]


def _commands() -> list[list[str]]:
    def manage(line: str) -> None:
        subprocess.run(
            [sys.executable, "manage.py", *line.split()], check=True, capture_output=True
        )

    return [
        _row(f"`{line.split(' --c')[0]}`", *milliseconds(partial(manage, line), repeats=repeats))
        for line, repeats in (
            ("--help", 5),
            ("retrain --clinic bench --force", 1),
            ("export days --clinic bench", 3),
        )
    ]


def _pages(port: int, clinic: Clinic) -> list[list[str]]:
    user = User.objects.create(email="staff@bench.invalid")
    clinic.memberships.create(user=user, role="clinician")
    call = Caller(port, Cookie="sessionid={sessionid}".format(**harness.cookies(user)))
    time.sleep(5)  # The worker is still loading its libraries.
    pages = {
        "Worklist": "",
        "Patient list": "patients/",
        "Patient chart": f"patients/{clinic.patients.earliest('pk').pk}/",
    }
    return [
        _row(name, *milliseconds(partial(call, f"/clinic/bench/{path}")))
        for name, path in pages.items()
    ]


def _api(port: int, clinic: Clinic) -> list[list[str]]:
    patient = clinic.patients.earliest("pk")
    call = Caller(port, Authorization=f"Bearer {devices.issue_token(harness.account(patient))[0]}")
    root, year = f"/api/v1/patients/{patient.pk}/", f"days?first={patient.today() - timedelta(364)}"
    other, cursor = clinics.add_patient(clinic, "stock"), patient.revision

    def stock_post() -> bytes:
        day = {"date": next(_days), "headache": True, "checked_in": True, "late": False}
        return call("/stock/days", day | {"patient": other.pk, "drug_classes": []})

    def save() -> None:
        call(root + "check-ins", {"date": next(_days), "headache": True})

    def sync() -> None:
        nonlocal cursor
        days = [next(_days) for _ in range(50)]
        changes = [
            {"kind": "check_in", "data": {"id": d, "date": d, "headache": True}} for d in days
        ]
        cursor = json.loads(call(root + "sync", {"changes": changes, "cursor": cursor}))["cursor"]

    rows = [
        _row(
            "Read a year of days",
            *milliseconds(lambda: call(root + year), lambda: call(f"/stock/{year}")),
        ),
        _row("Summary", *milliseconds(lambda: call(root + "summary"))),
        _row(
            "Sync 50 entries",
            *milliseconds(sync, lambda: [stock_post() for _ in range(50)], repeats=9),
        ),
        _row("Save one entry", *milliseconds(save, stock_post)),
    ]
    return [
        *rows,
        _row(
            "From a saved entry to a fresh risk",
            *milliseconds(lambda: _rescored(patient, save), repeats=7),
        ),
    ]


def _rescored(patient: Patient, save: Any) -> None:
    save()
    patient.refresh_from_db()
    while not Forecast.objects.filter(patient=patient, revision=patient.revision).exists():
        time.sleep(0.02)
