"""One patient with three years of diary, beside a stock DRF ModelViewSet in the same server."""

import json
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial
from itertools import count
from typing import Any
from uuid import uuid4

from benchmarks.harness import samples
from benchmarks.service import result, server
from benchmarks.service.result import Result
from deploy.demo import simulated
from diary.accounts import clinics
from diary.models import Clinic, Patient


def run(web: server.Web, clinic: Clinic) -> Iterator[Result]:
    (patient,) = simulated.populate(clinic, 1, days=1095, seed=11)
    server.wait_for_worker()
    call, root = web.program(server.account(patient)), f"/api/v1/patients/{patient.pk}/"
    year = f"days?first={patient.today() - timedelta(365)}"
    other, cursor = clinics.add_patient(clinic, "stock"), patient.revision
    days = (str(date(1990, 1, 1) + timedelta(n)) for n in count())
    assert len(json.loads(call(root + year))) == len(json.loads(call(f"/stock/{year}"))) > 300

    def timed(name: str, *actions: Callable[[], object], repeats: int = 100) -> Result:
        ours, *stock = samples(*actions, repeats=repeats)
        return result.of(name, ours, web.web_mb(), stock[0] if stock else (0,))

    def stock_post() -> bytes:
        day = {"date": next(days), "headache": True, "checked_in": True, "late": False}
        return call("/stock/days", day | {"patient": other.pk, "drug_classes": []})

    def sync(entries: int) -> None:
        nonlocal cursor
        changes = [entry(next(days), number) for number in range(entries)]
        reply = json.loads(call(root + "sync", {"changes": changes, "cursor": cursor}))
        assert {row["status"] for row in reply["results"]} == {"saved"}
        cursor = reply["cursor"]

    yield timed("Read a year of diary", lambda: call(root + year), lambda: call(f"/stock/{year}"))
    yield timed("Three years: summary with its one-year trend", lambda: call(root + "summary"))
    yield timed("Three years: all days", lambda: call(root + "days"))
    yield refresh_after_sync(web, patient)
    yield timed("Sync one entry", lambda: sync(1), stock_post)
    yield timed(
        "Sync 50 entries", lambda: sync(50), lambda: [stock_post() for _ in range(50)], repeats=15
    )
    yield timed(
        "Save one entry",
        lambda: call(root + "check-ins", {"date": next(days), "headache": True}),
        stock_post,
    )
    attack, pains = json.loads(call(root + "attacks"))[-1]["id"], count()
    yield timed(
        "Edit an attack",
        lambda: call(f"{root}attacks/{attack}", {"intensity": next(pains) % 10}, "PATCH"),
    )
    sign = {"at": patient.now().isoformat(), "sign": "fever"}
    yield timed("Report a warning sign", lambda: call(root + "red-flags", sign), repeats=20)
    yield timed("A new phone’s first sync", lambda: call(root + "sync", {"cursor": 0}), repeats=7)


def refresh_after_sync(web: server.Web, patient: Patient) -> Result:
    """What a phone fetches once today's check-in is sent, as it crosses the network."""
    phone, root = web.browser(server.account(patient)), f"/api/v1/patients/{patient.pk}/"
    cursor = json.loads(phone(root + "figures"))["cursor"]
    today = entry(str(patient.today()), 0) | {"version": 2**45}
    phone(root + "sync", {"changes": [today], "cursor": cursor})
    phone.headers["Accept-Encoding"] = "gzip"
    refresh = partial(phone, f"{root}figures?cursor={cursor}")
    timing = result.of("Refresh a phone after a sync", samples(refresh)[0], web.web_mb())
    return timing._replace(kb=len(refresh()) / 1000)


def entry(day: str, number: int) -> dict[str, Any]:
    """Of every five, three check-ins, an attack and a dose."""
    at = f"{day}T09:00+01:00"
    kind, data = [
        *[("check_in", {"id": day, "date": day, "headache": False, "sleep_hours": 7, "stress": 3})]
        * 3,
        ("attack", {"id": str(uuid4()), "start": at, "end": f"{day}T15:00+01:00", "intensity": 6}),
        ("dose", {"id": str(uuid4()), "at": at, "drug": "Sumatriptan"}),
    ][number % 5]
    return {"kind": kind, "data": data}
