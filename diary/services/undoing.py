"""Takes out what an import stored."""

from typing import Any

from django.apps import apps
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef

from diary.models import Entry, Import, Importable, ImportedPatient, Patient
from diary.services import audit, clinics, record, rescoring, training_sets
from diary.services.imports import Clinical


@transaction.atomic
def undo(source: Import, actor: Any, clinical: Clinical | None = None) -> None:
    """Latest first, since a later import left out whatever this one had stored."""
    own = source.patients.filter(patient=OuterRef("patient"), pk__lt=OuterRef("pk"))
    if later := ImportedPatient.objects.filter(Exists(own)).order_by("pk").last():
        raise ValidationError(
            f"Undo the later import first: number {later.source_id}, {later.source.name}."
        )
    take_out(source, actor, clinical)
    source.delete()


def take_out(source: Import, actor: Any, clinical: Clinical | None) -> None:
    """What anyone has edited since stays, and so does a new patient who has anything else."""
    tables = [model for model in apps.get_models() if issubclass(model, Importable)]
    touched = list(source.patients.select_related("patient__clinic").order_by("patient"))
    if not touched:
        return
    people = ((change.patient.pk, change.patient.reference) for change in touched)
    versions = training_sets.remove(source.clinic, *people, since=source.created_at)
    for change in touched:
        record.purge_imported(change.patient, source.pk, change.completed)
    for model in (model for model in tables if not issubclass(model, Entry)):
        model._default_manager.filter(import_id=source.pk).delete()
    for change in touched:
        patient = change.patient
        change.delete()
        unedited = [
            name for name, text in change.filled.items() if str(getattr(patient, name)) == text
        ]
        if (
            change.created
            and len(unedited) == len(change.filled)
            and not _is_in_use(patient, tables)
        ):
            patient.delete()
            continue
        blanks = {
            name: Patient._meta.get_field(name).get_default()  # type: ignore[union-attr]
            for name in unedited
            if name != "allows_training" and not change.created
        }
        clinics.change_patient(patient, actor, **blanks)
        if clinical:
            clinical.settle(patient, actor)
        audit.log("import.undo", patient, actor, number=source.pk)
    rescoring.after_withdrawal(source.clinic, versions)
    audit.log("import.undo", source.clinic, actor, number=source.pk, **source.stored)


def _is_in_use(patient: Patient, tables: list[Any]) -> bool:
    others = [model for model in tables if hasattr(model, "patient")]
    return bool(
        patient.user_id
        or patient.invitation_set.exists()
        or any(model.objects.filter(patient=patient).exists() for model in others)
    )
