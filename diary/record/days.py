from datetime import date

from diary import sql
from diary.models import Attack, CheckIn, Day, Dose, Patient
from diary.rules import days

_LIVE = "patient_id = %s AND NOT deleted AND date BETWEEN %s AND %s"
_TOUCHING = "patient_id = %s AND NOT deleted AND last_date >= %s AND date <= %s"


def rebuild(patient: Patient, first: date = date.min, last: date = date.max) -> None:
    """Call it in the transaction that changed the entries."""
    span = (patient.pk, first, last)
    derived = days.derive(
        sql.named(Attack, _TOUCHING, *span),
        sql.named(Dose, _LIVE, *span),
        sql.named(CheckIn, _LIVE, *span),
        days.MigraineRule(patient.clinic.migraine_rule),
    )
    rows = [
        fields | {"patient_id": patient.pk, "date": day}
        for day, fields in sorted(derived.items())
        if first <= day <= last
    ]
    if len(rows) <= (last - first).days:  # Otherwise each stored day is about to be replaced.
        sql.execute("DELETE FROM diary_day WHERE patient_id = %s AND date BETWEEN %s AND %s", *span)
    sql.upsert(Day, rows, unique=("patient_id", "date"))
