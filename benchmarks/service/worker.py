"""How soon a saved entry gives a fresh risk, with the worker idle and with it busy."""

import random
import time
from collections.abc import Callable, Iterator
from itertools import count

from benchmarks.harness import samples
from benchmarks.service import result, server
from benchmarks.service.result import Result
from diary.models import CheckIn, Clinic, Forecast, Job
from diary.work import jobs, rescoring


def run(web: server.Web, clinic: Clinic) -> Iterator[Result]:
    patient = clinic.patients.order_by("pk")[20]
    call, dice = web.program(server.account(patient)), random.Random(0)
    last = CheckIn.objects.filter(patient=patient).latest("date")
    path, levels = f"/api/v1/patients/{patient.pk}/check-ins/{last.key}", count()

    def save_and_wait() -> None:
        call(path, {"stress": next(levels) % 11}, "PATCH")
        patient.refresh_from_db()
        server.wait_until(
            Forecast.objects.filter(
                patient=patient, revision=patient.revision, probability__isnull=False
            ).exists
        )

    def timed(name: str, make_busy: Callable[[], None] = lambda: None) -> Result:
        times = []
        for _ in range(5):
            time.sleep(dice.random())  # Or each entry would arrive just after a sweep.
            make_busy()
            times += samples(save_and_wait, repeats=1)[0]
        return result.of(name, times, web.worker_mb())

    server.wait_for_worker()
    yield timed("Entry to fresh risk")
    yield timed(
        "Entry to fresh risk, while everyone is rescored", lambda: rescoring.rescore_all(clinic)
    )
    server.wait_for_worker()
    yield _uploads(web, clinic)  # Last, since importing starts a training.
    yield timed("Entry to fresh risk, while training", lambda: _keep_training(clinic))


def _keep_training(clinic: Clinic) -> None:
    def is_training() -> bool:
        return any(
            job.task.is_running and job.progress.startswith("Validating")
            for job in Job.objects.all()
        )

    if not is_training():
        clinic.model_versions.update(fingerprint="")
        jobs.request_all(clinic)
        server.wait_until(is_training)


def _uploads(web: server.Web, clinic: Clinic) -> Result:
    user, root, numbers = server.administrator(clinic), f"/clinic/{clinic.slug}/", count()
    form = web.browser(user, **server.FORM)
    uploader = web.browser(user, **{"Content-Type": "multipart/form-data; boundary=B"})

    def import_a_month() -> None:
        name = f"U{next(numbers)}"
        rows = "".join(f"{name},2020-01-{day},no\n" for day in range(1, 32))
        part = f'Content-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\npatient,date,headache\n{rows}'
        preview = uploader.submit(f"{root}data", f"--B\r\n{part}\r\n--B--".encode())
        form.submit(preview, b"store=&column_0=patient&column_1=date&column_2=headache")
        assert clinic.patients.filter(reference=name).exists()

    return result.of(
        "Upload, preview and store a month", samples(import_a_month, repeats=9)[0], web.web_mb()
    )
