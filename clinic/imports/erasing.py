"""What erasing a patient does to the clinic's imports. It is a step of the erasure, which audits."""

import json
from typing import Any

from django.db.models import Q

from diary.imports import erased, identities, uploads
from diary.imports.reading import cells
from diary.models import Clinic, Import, Patient, Task
from diary.work import queue

State = Import.State
SHORTEST_WORD = 3  # Of those looked for inside a word, as "ruiz" is in "anaruiz2026".


def forget(clinic: Clinic, *, reference: str, patient: Patient | None, actor: Any) -> None:
    """Clears a person out of every import. Call it before the patient is deleted.

    Only a file that is about nobody else is dropped. Its import stays, to tell its owner so.
    """
    _erase_names(clinic, reference, patient)
    unfinished = clinic.imports.filter(state__in=Import.UNFINISHED, by_patient=False)
    own = Q(patient=patient) if patient else Q(pk=None)
    for source in unfinished.filter(own | Q(patient=None)).select_for_update().order_by("pk"):
        people = source.preview.get("patients")  # None until the file has been read to its end.
        is_theirs = source.patient_id or [reference] in (people, [source.answers.get("patient")])
        changes: dict[str, Any] = {"erased": [*source.erased, *erased.hashes(reference)]}
        if is_theirs or _is_quoted(source, reference, patient):
            changes |= {"name": erased.NAME, "patient": None, "preview": {}}
            if source.state == State.PREVIEW:  # The worker makes one without them.
                changes["state"] = State.READING
                queue.schedule(Task.Kind.IMPORT, source=source)
        if source.state == State.REFUSED:
            del changes["erased"]
        Import.objects.filter(pk=source.pk).update(**changes)
        if is_theirs and source.state != State.REFUSED:
            uploads.refuse(source, problem=erased.DROPPED, actor=actor)


def _is_quoted(source: Import, reference: str, patient: Patient | None) -> bool:
    """Checks whether an import's preview or answers hold the person."""
    plain = cells.plain_reference(reference)
    if plain in map(cells.plain_reference, source.preview.get("patients", ())):
        return True
    quoting = ("problem", "bad_rows", "columns", "notes", "mismatches")
    texts = [source.answers, *(source.preview.get(name) for name in quoting)]
    return _mentions(json.dumps(texts, ensure_ascii=False), reference, patient)


def _erase_names(clinic: Clinic, reference: str, patient: Patient | None) -> None:
    """Erases the name of each file that held the person, may have held them, or names them."""
    imports = clinic.imports.filter(by_patient=False)  # A patient's own go with them.
    # An import keeps no list of those whose rows were all there already.
    repeats = Q(patient=None, state=State.DONE, stored__already_recorded__gt=0)
    held = imports.filter(repeats | Q(patients__patient=patient) if patient else repeats)
    named = [
        pk for pk, name in imports.values_list("pk", "name") if _mentions(name, reference, patient)
    ]
    imports.filter(Q(pk__in=held.values("pk")) | Q(pk__in=named)).update(name=erased.NAME)


def _mentions(text: str, reference: str, patient: Patient | None) -> bool:
    """Checks for the whole reference, the whole name, or any longer word of the name."""
    words = identities.name_words(text)
    name = identities.name_words(patient.name if patient else "")
    if any(whole and whole <= words for whole in (identities.name_words(reference), name)):
        return True
    return any(part in word for part in name if len(part) >= SHORTEST_WORD for word in words)
