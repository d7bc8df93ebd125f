"""Holds an uploaded file while it is previewed, then stores it. The worker does large ones."""

import logging
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import IO, Any

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from diary.accounts import audit, training_sets
from diary.accounts.audit_actions import Action
from diary.imports import erased, previews, quota, storing, undoing
from diary.imports.contents import Answers
from diary.imports.errors import FileError, Question, TooLargeError
from diary.imports.reading import archives
from diary.imports.reading.text import storable
from diary.models import Clinic, Import, Patient, Task, UploadPart, User
from diary.record import writes
from diary.work import queue

MAX_BYTES = 1_000_000_000
AT_ONCE_BYTES = 300_000  # Read while the user waits, unless it is a zip, which may hold far more.
AT_ONCE_DAYS = 50_000  # A small file that stands for more goes to the worker too.
PART_BYTES = 4 * 2**20
HELD_FOR = timedelta(days=1)
REFUSAL_SHOWN_FOR = timedelta(days=30)
MAX_WAITING = 3  # For each user. A newer upload replaces the oldest.

State = Import.State
WAITING = (State.READING, State.PREVIEW)  # Nothing of the file is stored yet.
AT_WORK = (State.READING, State.STORING)
logger = logging.getLogger(__name__)


def receive(clinic: Clinic, patient: Patient | None, actor: User, file: UploadedFile) -> Import:
    """Keeps a file, and starts to read it. Raises ValidationError if over a patient's quota."""
    by_patient = patient is not None and patient.user_id == actor.pk
    size = file.size or 0
    with transaction.atomic():
        if patient and by_patient:
            writes.lock(patient)
            if size > quota.bytes_left(patient):
                raise ValidationError(quota.refusal())
        audit.log(Action.IMPORT_UPLOAD, patient or clinic, actor, bytes=size)
    waiting = Import.objects.filter(actor=actor, state__in=WAITING)
    for oldest in waiting.order_by("-pk")[MAX_WAITING - 1 :]:
        discard(oldest)
    source = clinic.imports.create(
        patient=patient,
        actor=actor,
        by_patient=by_patient,
        name=storable(str(file.name)[:200]),
        is_large=size > AT_ONCE_BYTES or archives.is_archive(file),
    )
    while part := file.read(PART_BYTES):
        source.parts.create(data=zlib.compress(part, 1))
    _start(source, State.READING, {})
    return source


def answer(source: Import, answers: dict[str, Any], *, store: bool) -> None:
    """Reads a previewed file again with these fields of `Answers`, and stores it if asked."""
    if source.state != State.PREVIEW:
        return
    named = answers_of(source).patient
    if reference := answers.get("new_references", {}).get(named):  # It is not that patient's file.
        answers = answers | {"patient": reference, "new_references": {}}
        source.patient = None
    _start(source, State.STORING if store else State.READING, answers)


@transaction.atomic
def discard(source: Import) -> None:
    """Deletes an import and its file, unless some of it has been stored."""
    if stored := _lock(source, [*WAITING, State.REFUSED]):  # The import is locked before its task.
        stored.delete()


@transaction.atomic
def refuse(source: Import, *, problem: str, actor: Any) -> None:
    """Ends an unfinished import: what it stored is taken out, and its file deleted."""
    if not _lock(source, Import.UNFINISHED):
        return
    undoing.take_out(source, actor)
    source.parts.all().delete()
    Import.objects.filter(pk=source.pk).update(
        state=State.REFUSED,
        stored={},
        answers={},
        erased=[],
        preview={"problem": storable(problem)},
    )


def run_due(do: Callable[[Import], object]) -> None:
    """The worker's sweep, where `do` leads to `work`. It takes over from a web process that died."""
    now = timezone.now()
    stale = Q(state__in=WAITING, created_at__lt=now - HELD_FOR)
    seen = Q(state=State.REFUSED, created_at__lt=now - REFUSAL_SHOWN_FOR)
    for old in Import.objects.filter(stale | seen):
        discard(old)
    while claimed := queue.claim(Task.objects.filter(kind=Task.Kind.IMPORT)):
        with queue.renewing(claimed):
            source = Import.objects.filter(task__in=claimed, state__in=AT_WORK).first()
            if not source or _attempt(source, do, attempts=claimed[0].attempts):
                queue.finish(claimed)
            else:
                queue.fail(claimed, retry_in=queue.LEASE)


def work(source: Import) -> None:
    """Reads or stores the file, as its state says. A lack of memory or of the database is raised."""
    if source.state not in AT_WORK:
        return
    try:
        _read_or_store(source)
    except storing.AbandonedError:
        return
    except (InterfaceError, OperationalError, MemoryError):
        raise
    except Exception:
        logger.exception("Import %s failed.", source.pk)
        problem = _("The import failed, and nothing was stored. The server’s log has the cause.")
        refuse(source, problem=problem, actor=source.actor)


def answers_of(source: Import) -> Answers:
    answers = Answers(**source.answers)
    if isinstance(answers.last_day, str):  # It has been through JSON.
        answers.last_day = date.fromisoformat(answers.last_day)
    if source.patient:
        answers.patient = source.patient.reference
    return answers


def _start(source: Import, state: str, answers: dict[str, Any]) -> None:
    was, source.state, source.answers = source.state, state, answers
    # Of two presses of the button, only the first finds it as it was.
    unchanged = Import.objects.filter(pk=source.pk, state=was)
    with transaction.atomic():
        if not unchanged.update(state=state, answers=answers, patient=source.patient, progress=0):
            return
        queue.schedule(Task.Kind.IMPORT, source=source)
        claimed = [] if source.is_large else queue.claim(Task.objects.filter(source=source))
    if claimed:
        with queue.renewing(claimed):
            work(source)
        queue.finish(claimed)


def _attempt(source: Import, do: Callable[[Import], object], *, attempts: int) -> bool:
    """Does the import's present step, or gives it up. False if it is to be tried again."""
    if attempts <= queue.MOST_ATTEMPTS:
        source.is_large = True
        Import.objects.filter(pk=source.pk).update(is_large=True)
        try:
            do(source)
        except MemoryError:
            logger.warning("Import %s went over the memory cap.", source.pk)
            problem = _(
                "This file needs more memory than an import may use, and nothing was stored. "
                "Split it into smaller files."
            )
            refuse(source, problem=problem, actor=source.actor)
            return True
        except (ChildProcessError, InterfaceError, OperationalError) as error:
            logger.warning("Import %s failed at attempt %s: %s", source.pk, attempts, error)
        else:
            return True
    if attempts < queue.MOST_ATTEMPTS:
        return False
    if Import.objects.filter(pk=source.pk, state=source.state).exists():  # It has not moved on.
        problem = _(
            "The import was given up after %(count)s attempts, and nothing was stored. "
            "The server’s log has the cause."
        )
        refuse(source, problem=problem % {"count": queue.MOST_ATTEMPTS}, actor=source.actor)
    return True


def _read_or_store(source: Import) -> None:
    is_storing = source.state == State.STORING
    contents = storing.blank_contents(
        source.clinic, answers_of(source), by_staff=not source.by_patient
    )
    contents.on_progress = _reporter(source, start=0, end=30 if is_storing else 90)
    if not source.is_large:
        contents.most_days = AT_ONCE_DAYS
    try:
        with _assembled(source) as file:
            storing.read(source.clinic, file, contents)
        erased.leave_out(source, contents)
        if is_storing:
            storing.store(source, contents, on_progress=_reporter(source, start=30, end=100))
            return
        preview = previews.of_contents(source, contents)
    except Question as question:
        preview = previews.of_question(source, contents, question)
    except FileError as error:
        if not source.is_large and contents.days_counted > AT_ONCE_DAYS:
            if Import.objects.filter(pk=source.pk).update(is_large=True):
                queue.schedule(Task.Kind.IMPORT, source=source)
            return
        is_final = isinstance(error, TooLargeError | erased.DroppedError)
        is_answerable = contents.columns or any(source.answers.values()) or is_storing
        if is_final or not is_answerable:
            refuse(source, problem=str(error), actor=source.actor)
            return
        preview = source.preview if is_storing else previews.Preview()
        preview["problem"] = storable(str(error))
    _show(source, previews.of_layout(contents) | preview)


@transaction.atomic
def _show(source: Import, preview: previews.Preview) -> None:
    """Puts the import back to its preview, and takes out whatever it had begun to store."""
    stored = _lock(source, [source.state])
    if stored and stored.erased != source.erased:  # It may show them, so the file is read again.
        queue.schedule(Task.Kind.IMPORT, source=source)
    elif stored:
        undoing.take_out(source, source.actor)
        Import.objects.filter(pk=source.pk).update(state=State.PREVIEW, stored={}, preview=preview)


def _lock(source: Import, states: Iterable[str]) -> Import | None:
    """Returns the import as it is stored, if it is in one of these states."""
    training_sets.lock(source.clinic)  # In an erasure's order.
    return Import.objects.select_for_update().filter(pk=source.pk, state__in=states).first()


def _reporter(source: Import, *, start: int, end: int) -> storing.Progress:
    """Returns a function that moves the import's progress bar from `start` to `end` per cent."""
    row = Import.objects.filter(pk=source.pk)
    return storing.every(1, lambda share: row.update(progress=int(start + share * (end - start))))


@contextmanager
def _assembled(source: Import) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as file:
        for pk in source.parts.order_by("pk").values_list("pk", flat=True):
            file.write(zlib.decompress(UploadPart.objects.get(pk=pk).data))
        file.seek(0)
        yield file
