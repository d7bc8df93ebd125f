"""Stores what a file holds, never over what is already recorded."""

import time
from collections import Counter
from collections.abc import Callable, Mapping
from typing import IO, Any, Protocol
from zoneinfo import ZoneInfo

from django.db import transaction

from diary.accounts import audit, clinics, training_sets
from diary.accounts.audit_actions import Action
from diary.accounts.serializers import PatientSerializer
from diary.imports import erased, identities
from diary.imports.contents import Answers, Contents, Diary, Draft
from diary.imports.errors import FileError, TooLargeError
from diary.imports.formats import diaries
from diary.imports.new_entries import new_entries
from diary.imports.reading import cells
from diary.imports.reading.text import storable
from diary.models import Clinic, Entry, Import, Patient
from diary.record import writes
from diary.record.quota import OverLimitError
from diary.work import jobs

SAMPLE_SIZE = 8
DETAILS = ("reference", "clinician_id", *PatientSerializer.Meta.fields)
Progress = Callable[[float], None]


class AbandonedError(Exception):
    """The import was dropped, or finished by another worker, while it was being stored."""


class Clinical(Protocol):
    """The part of a record that only staff write. The clinic's app supplies it."""

    serializers: Mapping[str, Any]

    def new_rows(self, patient: Patient | None, drafts: list[Draft]) -> list[Draft]: ...
    def add(self, patient: Patient, drafts: list[Draft], import_id: int) -> None: ...
    def settle(self, patient: Patient, actor: Any) -> None: ...


def blank_contents(clinic: Clinic, answers: Answers, clinical: Clinical | None = None) -> Contents:
    zones = dict(clinic.patients.values_list("reference", "timezone"))

    def zone_of(reference: str) -> ZoneInfo:
        return ZoneInfo(
            answers.timezone or zones.get(answers.patient or reference, clinic.timezone)
        )

    return Contents(answers, zone_of, clinical.serializers if clinical else {})


def read(clinic: Clinic, file: IO[bytes], contents: Contents) -> Contents:
    """Whatever could stop the import is found here, before anything is stored."""
    diaries.read(file, contents)
    if contents.simulated and not clinic.is_simulated:
        raise FileError("The file holds simulated patients, who cannot join real ones.")
    identities.check(clinic, contents)
    started = dict(clinic.patients.values_list("reference", "treatment_started_on"))
    cells.refuse_lookalikes(contents.diaries, started)
    for reference, diary in contents.diaries.items() if contents.answers.last_day else ():
        day_zero = diary.details.get("treatment_started_on")
        if day_zero and started.get(reference) not in (None, day_zero):
            raise FileError(
                f"Patient {reference} started treatment on {started[reference]}, but this last "
                f"day puts day 0 on {day_zero}. Was the file imported with another date?"
            )
    return contents


def refuse_bad_rows(contents: Contents) -> None:
    if contents.bad_rows and not contents.answers.skip_bad_rows:
        raise FileError(*contents.bad_rows)
    if contents.bad_rows and contents.answers.headache_free_between:
        raise FileError(
            "A skipped row may be an attack, so the days between cannot be called headache-free. "
            "Correct the rows, or leave those days unknown."
        )


def preview(
    clinic: Clinic, contents: Contents, clinical: Clinical | None = None
) -> tuple[Counter[str], list[tuple[str, Entry]]]:
    """The counts that `store` would give, and the first entries, each with its patient."""
    counts: Counter[str] = Counter()
    sample: list[tuple[str, Entry]] = []
    known = _known(clinic, contents)
    for reference, diary in contents.diaries.items():
        entries, _ = _plan(known.get(reference), diary, clinical, counts)
        if room := SAMPLE_SIZE - len(sample):
            first = sorted(entries, key=lambda entry: entry.date)[:room]
            sample += [(reference, entry) for entry in first]
    return counts, sample


def store(
    source: Import,
    contents: Contents,
    clinical: Clinical | None = None,
    on_progress: Progress = lambda share: None,
) -> Counter[str]:
    """Commits one patient at a time, so that others can write meanwhile. Running it again resumes."""
    refuse_bad_rows(contents)
    counts: Counter[str] = Counter(source.stored)
    known = _known(source.clinic, contents)
    done = set(source.patients.values_list("patient__reference", flat=True))
    for number, (reference, diary) in enumerate(contents.diaries.items()):
        on_progress(number / len(contents.diaries))
        if reference not in done:
            _store_one(source, reference, known.get(reference), diary, clinical, counts)
    if counts["patients"]:
        jobs.request_all(source.clinic)
    with transaction.atomic():
        if _lock(source) != source.erased:  # It may have been of someone in this file.
            erased.erase_name(source)
        source.state, source.stored = Import.State.DONE, counts
        source.answers, source.preview, source.erased = {}, {}, []
        source.save(update_fields=["state", "stored", "answers", "preview", "erased"])
        source.parts.all().delete()
        if counts["patients"]:
            audit.log(Action.IMPORT, source.clinic, source.actor, number=source.pk, **counts)
    return counts


@transaction.atomic
def import_file(
    clinic: Clinic,
    name: str,
    contents: Contents,
    clinical: Clinical | None = None,
    on_progress: Progress = lambda share: None,
) -> Import:
    """In one transaction, since no worker could resume it."""
    source = clinic.imports.create(name=storable(name[:200]), state=Import.State.STORING)
    if not store(source, contents, clinical, on_progress)["patients"]:
        source.delete()
    return source


def every(seconds: float, report: Callable[[float], object]) -> Progress:
    last = time.monotonic()

    def sometimes(share: float) -> None:
        nonlocal last
        if time.monotonic() - last > seconds:
            last = time.monotonic()
            report(share)

    return sometimes


def _lock(source: Import) -> list[str]:
    """Takes turns with an erasure, and returns the import's hashes of those erased so far."""
    rows = Import.objects.filter(pk=source.pk, state=Import.State.STORING)
    hashes = rows.select_for_update(no_key=True).values_list("erased", flat=True).first()
    if hashes is None:
        raise AbandonedError
    return list(hashes)


def _known(clinic: Clinic, contents: Contents) -> dict[str, Patient]:
    patients = clinic.patients.all()
    if len(contents.diaries) <= writes.KEYS_A_QUERY:
        patients = patients.filter(reference__in=contents.diaries)
    return {patient.reference: patient for patient in patients}


def _plan(
    patient: Patient | None, diary: Diary, clinical: Clinical | None, counts: Counter[str]
) -> tuple[list[Entry], list[Draft]]:
    entries = new_entries(patient, diary, counts)
    drafts = clinical.new_rows(patient, diary.clinical) if clinical and diary.clinical else []
    counts["clinical"] += len(drafts)
    counts["already_recorded"] += len(diary.clinical) - len(drafts)
    counts["new_patients"] += patient is None
    counts["patients"] += bool(entries or drafts or patient is None)
    return entries, drafts


def _store_one(
    source: Import,
    reference: str,
    patient: Patient | None,
    diary: Diary,
    clinical: Clinical | None,
    counts: Counter[str],
) -> None:
    before, revision = counts.copy(), patient and patient.revision
    entries, drafts = _plan(patient, diary, clinical, counts)  # The slow part needs no lock.
    filled = {} if patient is None or source.by_patient else _blanks(patient, diary.details)
    with transaction.atomic():
        if diary.details.get("allows_training") is False:
            training_sets.lock(source.clinic)
        if erased.includes(_lock(source), reference, is_patient=patient is not None):
            counts.clear()
            counts.update(before)
            return
        if patient:
            writes.lock(patient)
        if patient and patient.revision != revision:
            counts.clear()
            counts.update(before)
            entries, drafts = _plan(patient, diary, clinical, counts)
        if patient and not (entries or drafts):
            if not filled:
                return
            counts["patients"] += 1
        created = patient is None
        patient = patient or clinics.add_patient(
            source.clinic, reference, source.actor, **diary.details
        )
        if filled:
            clinics.change_patient(patient, source.actor, **filled)
        try:
            writes.add_imported(patient, entries, source.pk, source.actor)
        except OverLimitError as error:
            raise TooLargeError(f"{reference}: {error.messages[0]}") from error
        if clinical and drafts:
            clinical.add(patient, drafts, source.pk)
            clinical.settle(patient, source.actor)
        as_text = {name: str(getattr(patient, name)) for name in (DETAILS if created else filled)}
        completed = [[entry.kind, entry.key, entry.earlier] for entry in entries if entry.earlier]
        source.patients.create(
            patient=patient, created=created, filled=as_text, completed=completed
        )
        Import.objects.filter(pk=source.pk).update(stored=counts)
        audit.log(
            Action.IMPORT,
            patient,
            source.actor,
            number=source.pk,
            entries=len(entries) + len(drafts),
        )


def _blanks(patient: Patient, details: dict[str, Any]) -> dict[str, Any]:
    """A file may carry a refusal of training, but only the patient can consent."""
    return {
        name: value
        for name, value in details.items()
        if getattr(patient, name) in (None, "")
        and value not in (None, "")
        and (name, value) != ("allows_training", True)
    }
