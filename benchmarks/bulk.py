"""The plain SQL in `diary/bulk.py`, beside the ORM doing the same. It stays only while it pays."""

from argparse import Namespace

from django.core.management import call_command
from django.db import transaction

from benchmarks import harness
from deploy.demo import simulated
from diary import bulk
from diary.accounts import clinics
from diary.models import Attack, CheckIn, Clinic, Day, Entry, Patient
from diary.record.reads import DAY_FIELDS


def run(options: Namespace) -> None:
    call_command("migrate", verbosity=0)
    clinic = clinics.create_clinic("bulk", "Simulated", kind=Clinic.Kind.SIMULATED)
    (patient,) = simulated.populate(clinic, 1, days=1095, seed=11)
    with transaction.atomic():
        times = {
            "Read three years of days": _read(patient, Day, list(DAY_FIELDS)),
            "Read their check-ins, to rebuild them": _read(
                patient, CheckIn, CheckIn.shown_fields()
            ),
            "Store three years of days": _store(patient, Day, unique="date"),
            "Store their attacks": _store(patient, Attack, unique="key"),
        }
    harness.table(
        ["Work, on SQLite", "Plain SQL", "ORM", "Ratio"],
        [
            [name, f"{plain:.1f} ms", f"{orm:.1f} ms", f"{orm / plain:.1f}×"]
            for name, (plain, orm) in times.items()
        ],
    )


def _read(patient: Patient, model: type[Day | Entry], fields: list[str]) -> list[float]:
    def plain() -> list[object]:
        return list(bulk.read(model, fields, patient_ids=[patient.pk]))

    def orm() -> list[object]:
        return list(model.objects.filter(patient=patient).order_by("date").values_list(*fields))

    assert plain() == orm() != []
    return harness.milliseconds(plain, orm)


def _store(patient: Patient, model: type[Day | Entry], *, unique: str) -> list[float]:
    keys = ["patient_id", unique]
    columns = [field.attname for field in model._meta.fields if not field.primary_key]
    rows = list(model.objects.filter(patient=patient).values(*columns))
    return harness.milliseconds(
        lambda: bulk.upsert(model, rows, unique=keys),
        lambda: model.objects.bulk_create(
            [model(**row) for row in rows],  # type: ignore[misc]
            update_conflicts=True,
            unique_fields=keys,
            update_fields=[name for name in columns if name not in keys],
        ),
        repeats=10,
    )
