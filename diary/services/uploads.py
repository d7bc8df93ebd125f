"""A file from a page: held, previewed, then stored. Large ones are the worker's job."""

import logging
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import date, timedelta
from typing import IO, Any

from django.core.files.uploadedfile import UploadedFile
from django.db import OperationalError, transaction
from django.utils import timezone

from diary.importers import archives
from diary.importers.contents import Answers, Contents
from diary.importers.errors import FileError, Question
from diary.models import Clinic, Entry, Import, Patient, UploadPart, User
from diary.services import audit, imports, leases, undoing
from diary.services.imports import Clinical

MAX_BYTES = 1_000_000_000
AT_ONCE_BYTES = 300_000  # Read while the user waits, unless it is a zip, which may hold far more.
PART_BYTES = 4 * 2**20
HELD_FOR = timedelta(days=1)
MAX_WAITING = 3  # For each user. A newer upload replaces the oldest.
LISTED = 100

State = Import.State
WAITING = (State.READING, State.PREVIEW)  # Nothing of the file is stored yet.
logger = logging.getLogger(__name__)


def receive(
    clinic: Clinic,
    patient: Patient | None,
    actor: User,
    file: UploadedFile,
    clinical: Clinical | None = None,
) -> Import:
    waiting = Import.objects.filter(actor=actor, state__in=WAITING)
    for oldest in waiting.order_by("-pk")[MAX_WAITING - 1 :]:
        discard(oldest)
    source = clinic.imports.create(
        patient=patient,
        actor=actor,
        by_patient=bool(patient and patient.user_id == actor.pk),
        name=str(file.name)[:200],
        is_large=(file.size or 0) > AT_ONCE_BYTES or archives.is_archive(file),
        leased_until=timezone.now() + HELD_FOR,  # Until the last part is in.
    )
    audit.log("import.upload", patient or clinic, actor)
    while part := file.read(PART_BYTES):
        source.parts.create(data=zlib.compress(part, 1))
    _start(source, State.READING, {}, clinical)
    return source


def answer(
    source: Import, answers: dict[str, Any], *, store: bool, clinical: Clinical | None = None
) -> None:
    if source.state == State.PREVIEW:
        _start(source, State.STORING if store else State.READING, answers, clinical)


def discard(source: Import) -> None:
    Import.objects.filter(pk=source.pk, state__in=WAITING).delete()


def run_due(clinical: Clinical) -> None:
    """The worker's sweep. It also takes over from a web process that died."""
    held = Import.objects.filter(state__in=WAITING)
    for old in held.filter(created_at__lt=timezone.now() - HELD_FOR):
        discard(old)
    due = Import.objects.filter(state__in=[State.READING, State.STORING]).order_by("pk")
    while source := leases.claim(due):
        with leases.renewing(source):
            _work(source, clinical)


def answers_of(source: Import) -> Answers:
    answers = Answers(**source.answers)
    answers.last_day = answers.last_day and date.fromisoformat(str(answers.last_day))
    answers.patient = source.patient.reference if source.patient else answers.patient
    return answers


def _start(source: Import, state: str, answers: dict[str, Any], clinical: Clinical | None) -> None:
    was, source.state, source.answers = source.state, state, answers
    free_at = timezone.now() + (timedelta() if source.is_large else leases.LEASE)
    # Of two presses of the button, only the first finds it as it was.
    unchanged = Import.objects.filter(pk=source.pk, state=was)
    started = unchanged.update(state=state, answers=answers, progress=0, leased_until=free_at)
    if started and not source.is_large:
        _work(source, clinical)


def _work(source: Import, clinical: Clinical | None) -> None:
    clinical = None if source.by_patient else clinical
    is_storing = source.state == State.STORING
    contents = imports.blank_contents(source.clinic, answers_of(source), clinical)
    contents.on_progress = _reporter(source, 0, 30 if is_storing else 90)
    found: dict[str, Any] = {}
    try:
        with _assembled(source) as file:
            imports.read(source.clinic, file, contents)
        if not is_storing:
            found = _findings(source.clinic, contents, clinical)
        else:
            imports.store(source, contents, clinical, _reporter(source, 30, 100))
            return
    except Question as question:
        found = {"question": question.answer, "problem": question.text}
    except FileError as error:
        found = source.preview | {"problem": str(error)} if is_storing else {"problem": str(error)}
    except OperationalError:
        raise  # The database is away. The lease lapses, and the work resumes.
    except Exception:
        logger.exception("Import %s failed.", source.pk)
        found = {
            "problem": "The import failed, and nothing was stored. The server’s log has the cause."
        }
    with transaction.atomic():
        undoing.take_out(source, source.actor, clinical)
        Import.objects.filter(pk=source.pk).update(
            state=State.PREVIEW, stored={}, preview=_description(contents) | found
        )


def _findings(clinic: Clinic, contents: Contents, clinical: Clinical | None) -> dict[str, Any]:
    counts, sample = imports.preview(clinic, contents, clinical)
    return {
        "counts": counts,
        "sample": [_example(reference, entry) for reference, entry in sample],
        "between": _between(contents.between),
        "notes": contents.notes,
        "bad_rows": contents.bad_rows[:LISTED],
        "bad_row_count": len(contents.bad_rows),
    }


def _between(days: list[date]) -> dict[str, Any]:
    return {"first": min(days), "last": max(days), "days": len(days)} if days else {}


def _description(contents: Contents) -> dict[str, Any]:
    return {
        "layout": contents.layout,
        "columns": [asdict(column) for column in contents.columns],
        "drugs": [name for name, _ in contents.unknown_drugs.most_common(40)],
        "zones": sorted(contents.assumed_zones),
    }


def _example(reference: str, entry: Entry) -> dict[str, Any]:
    names = (
        "kind",
        "date",
        "start",
        "end",
        "headache",
        "intensity",
        "bleeding",
        "drug",
        "amount",
        "acute_medication",
    )
    return {"patient": reference} | {name: getattr(entry, name, None) for name in names}


def _reporter(source: Import, start: int, end: int) -> imports.Progress:
    row = Import.objects.filter(pk=source.pk)
    return imports.every(1, lambda share: row.update(progress=int(start + share * (end - start))))


@contextmanager
def _assembled(source: Import) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as file:
        for pk in source.parts.order_by("pk").values_list("pk", flat=True):
            file.write(zlib.decompress(UploadPart.objects.get(pk=pk).data))
        file.seek(0)
        yield file
