"""The tables for analysis. Each row starts with the patient's reference."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from clinic.patients.review import Review
from diary import sql
from diary.models import Attack, Day, Dose, Forecast, Patient
from diary.rules import months

MEASURES = months.MEASURES


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]


Maker = Callable[[QuerySet[Patient]], Table]


def _stored(model: Any, names: str, live: str = "AND NOT deleted") -> Maker:
    columns = tuple(names.split())
    where = f'patient_id = %s {live} ORDER BY date, "{columns[0]}"'

    def rows(patients: QuerySet[Patient]) -> Iterator[Sequence[Any]]:
        for pk, reference in patients.values_list("pk", "reference"):
            for row in sql.select(model, columns, where, pk):
                yield reference, *row

    return lambda patients: Table(["patient", *columns], rows(patients))


def _risks(patients: QuerySet[Patient]) -> Table:
    columns = ("date", "probability", "model", "model_version")
    current = Forecast.objects.filter(patient__in=patients, expires_at__gt=timezone.now())
    rows = current.order_by("patient_id").values_list("patient__reference", *columns)
    return Table(["patient", *columns], map(_rounded, rows))


def _summaries(patients: QuerySet[Patient]) -> Table:
    figures = ("count", "per_28_days", "baseline", "fall")
    columns = [
        *("patient", "date", "logged_days"),
        *(f"{measure}_{figure}" for measure in MEASURES for figure in figures),
        *("hit6", "hit6_wording", "hit6_change"),
    ]
    return Table(columns, (_rounded(_summary(Review(patient))) for patient in patients))


def _summary(review: Review) -> list[Any]:
    row = [review.patient.reference, review.today, review.month["logged_days"]]
    for name in MEASURES:
        rates = (months.rate(period, name) for period in (review.month, review.baseline))
        row += [review.month[name]["count"], *rates, review.falls[name]]
    hit6 = review.hit6 or {}
    return [*row, *(hit6.get(key) for key in ("score", "wording", "change_from_baseline"))]


def _rounded(row: Sequence[Any]) -> list[Any]:
    return [round(value, 4) if isinstance(value, float) else value for value in row]


TABLES: dict[str, Maker] = {
    "days": _stored(
        Day,
        "date headache migraine acute_medication checked_in intensity hours sleep_hours stress "
        "bleeding air_quality late",
        live="",
    ),
    "attacks": _stored(
        Attack,
        "start end intensity side quality worse_with_activity nausea vomiting photophobia "
        "phonophobia effect notes late",
    ),
    "doses": _stored(Dose, "at time_known drug drug_class amount helped late"),
    "summaries": _summaries,
    "risks": _risks,
}
