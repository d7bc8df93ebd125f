"""The evening peak. Each phone syncs an entry, and then refreshes its figures.

Phones start on schedule, whether or not earlier ones have been answered.
"""

import json
import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks.harness import samples
from benchmarks.service import result, server
from benchmarks.service.result import Result
from diary.models import Clinic

RATE, SECONDS, PHONES, CONNECTIONS = 100, 60, 2000, 64


def run(web: server.Web, clinic: Clinic) -> Iterator[Result]:
    patients = list(clinic.patients.order_by("pk")[:PHONES])
    if "DATABASE_URL" not in os.environ or len(patients) < RATE:
        return
    headers = [web.browser(server.account(patient)).headers for patient in patients]
    cursors, thread = [patient.revision for patient in patients], threading.local()
    today = str(patients[0].today())
    server.wait_for_worker()

    def cycle(number: int, due: float) -> float:
        phone = number % len(patients)
        if not hasattr(thread, "call"):
            thread.call = server.Caller(web.port)
        thread.call.headers = headers[phone]
        data = {"id": today, "date": today, "headache": number % 3 == 0, "stress": number % 11}
        change = {"kind": "check_in", "data": data, "version": 2**45 + number}
        root, cursor = f"/api/v1/patients/{patients[phone].pk}/", cursors[phone]
        reply = json.loads(thread.call(root + "sync", {"cursor": cursor, "changes": [change]}))
        assert reply["results"][0]["status"] == "saved"
        assert len(json.loads(thread.call(f"{root}figures?cursor={cursor}"))["days"]) == 1
        cursors[phone] = reply["cursor"]
        return 1000 * (time.perf_counter() - due)

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        start, replies = time.perf_counter(), []
        for number in range(RATE * SECONDS):
            due = start + number / RATE
            time.sleep(max(due - time.perf_counter(), 0))
            replies.append(pool.submit(cycle, number, due))
    # An error in any of them is raised here.
    yield result.of(
        "Evening peak, p99", [reply.result() for reply in replies], web.web_mb(), tail=0.99
    )
    caught_up = samples(server.wait_for_worker, repeats=1)[0]
    yield result.of("After the peak, until the worker has caught up", caught_up, web.worker_mb())
