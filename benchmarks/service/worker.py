"""How soon a saved entry gives a fresh risk, with the worker idle and with it busy."""

import random
import time
from collections.abc import Iterator

from benchmarks.harness import samples
from benchmarks.service import result, server
from benchmarks.service.result import Result
from diary.models import Clinic, Forecast, Job
from diary.services import clinics, jobs


def run(web: server.Web, clinic: Clinic) -> Iterator[Result]:
    patient = clinic.patients.order_by("pk")[20]
    call, dice = web.program(server.account(patient)), random.Random(0)
    path = f"/api/v1/patients/{patient.pk}/attacks"

    def save_and_wait() -> None:
        call(path, {"start": patient.now().isoformat()})
        patient.refresh_from_db()
        server.wait_until(
            Forecast.objects.filter(patient=patient, revision=patient.revision).exists
        )

    def timed(name: str) -> Result:
        times = []
        for _ in range(5):
            time.sleep(dice.random())  # Or each entry would arrive just after a sweep.
            times += samples(save_and_wait, repeats=1)[0]
        return result.of(name, times, web.worker_mb())

    server.wait_for_worker()
    yield timed("Entry to fresh risk")
    clinics.rescore_all(clinic)
    yield timed("Entry to fresh risk, while everyone is rescored")
    server.wait_for_worker()
    clinic.model_versions.update(fingerprint="")
    jobs.request_all(clinic)
    server.wait_until(lambda: any(job.is_running for job in Job.objects.all()))
    yield timed("Entry to fresh risk, while training")
