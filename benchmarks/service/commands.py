"""Commands and jobs, each in a process of its own, start-up included."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.db import transaction

from benchmarks import harness, seed
from benchmarks.service import result, server, sharing
from benchmarks.service.result import Result
from clinic import exports
from diary.models import Clinic, Day, Import, Task
from diary.work import rescoring


def timed(name: str, *arguments: object, repeats: int = 1, **options: Any) -> Result:
    peaks = []
    (times,) = harness.samples(
        lambda: peaks.append(harness.manage(*arguments, **options)), repeats=repeats, patience=3
    )
    return result.of(name, times, max(peaks))


def jobs(clinic: Clinic) -> Iterator[Result]:
    def sweep(name: str, module: str, function: str) -> Result:
        code = f"from {module} import {function}; {function}()"
        return timed(name, "shell", "-v0", "-c", code)

    yield timed("`retrain`: all models, then scoring", "retrain", "--clinic", clinic.slug)
    rescoring.rescore_all(clinic)
    yield sweep("Score and explain everyone", "clinic.prediction.scoring", "score_due")
    yield from sharing.run(clinic)
    yield sweep("Refresh everyone’s worklist", "clinic.worklist.review", "review_scored")
    seed.execute("ANALYZE")  # As a database in use does by itself.


def run(clinic: Clinic) -> Iterator[Result]:
    here = ("--clinic", clinic.slug)
    yield timed("`--help`", "--help", repeats=5)
    for kind in exports.KINDS:
        yield timed(f"`export {kind}`", "export", kind, *here, repeats=3)
    yield timed("`create_clinic`", "create_clinic", "new")
    yield timed("`invite`", "invite", "someone@bench.invalid", *here, repeats=3)
    with tempfile.TemporaryDirectory() as folder:
        diaries, backup = Path(folder, "diaries.csv"), Path(folder, "backup")
        diaries.write_text(
            "date,headache\n" + "".join(f"2020-01-{day},no\n" for day in range(1, 32))
        )
        yield timed("`import_diaries`, a month", "import_diaries", diaries, *here, "--patient", "X")
        yield timed("`undo_import`", "undo_import", Import.objects.latest("pk").pk, *here)
        cohort = Path(folder, "cohort.csv")
        cohort.write_text(
            "patient,headache_days,headache_days_after\n"
            + "".join(f"C{n},20,9\n" for n in range(200))
        )
        yield timed("`import_records`, 200 cycles", "import_records", "treatments", cohort, *here)
        yield timed("`compact`", "compact")
        yield timed("`backup`", "backup", backup)
        yield timed("`restore`", "restore", backup, **_empty_database(folder))
    yield _reminders(clinic)
    reference = clinic.patients.order_by("pk")[50].reference
    yield timed("`erase`", "erase", reference, *here, "--confirm", reference)


def _reminders(clinic: Clinic) -> Result:
    """By e-mail, to a mail server on this machine."""
    patients = list(clinic.patients.order_by("pk"))
    with transaction.atomic():
        for patient in patients:
            server.account(patient)
        Day.objects.filter(date__gte=patients[0].today()).delete()
        clinic.patients.update(reminds_by_email=True, discharged_on=None)
        Task.objects.bulk_create(
            Task(kind=Task.Kind.REMIND, patient=patient) for patient in patients
        )
    code = (
        "from diary.phone import reminders; from diary.work import outbox; "
        "reminders.send_due(); outbox.send_due_mail()"
    )
    with server.mail() as (address, received):
        found = timed("Remind everyone", "shell", "-v0", "-c", code, EMAIL_URL=address)
    assert len(received) == len(patients)
    return found


def _empty_database(folder: str) -> dict[str, Any]:
    if "DATABASE_URL" not in os.environ:
        return {"CEPHALOG_DATA_DIR": f"{folder}/empty"}
    seed.execute("CREATE DATABASE empty")
    return {"DATABASE_URL": f"{os.environ['DATABASE_URL'].rpartition('/')[0]}/empty"}
