"""Keeps every forecast, and scores it once the patient has logged its day."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from math import isnan

import pandas as pd
from django.db.models import QuerySet

from clinic.models import Prediction
from diary.models import Forecast
from ml import recurrence

SCORED_FOR = timedelta(60)  # Time for an outlook to end, and for a paper diary to be copied in.
OUTLOOK = ("horizon", "expected", "low", "high")

# The ids of predictions, by a field and its new value. Few values differ, so few updates do.
Outcomes = dict[tuple[str, float | None], list[int]]


def keep(forecasts: list[Forecast], baselines: dict[int, float]) -> None:
    """Adds each forecast that differs from the last for its day, and marks that one as replaced."""
    new = {(forecast.pk, forecast.date): forecast for forecast in forecasts if forecast.date}
    if not new:
        return
    rows = _standing([pk for pk, _ in new], since=min(day for _, day in new))
    replaced = []
    for row in rows.values_list("id", "patient", "date", "probability", "model_version"):
        pk, patient, day, probability, version = row
        if forecast := new.get((patient, day)):
            if (forecast.probability, forecast.model_version) == (probability, version):
                del new[patient, day]
            else:
                replaced.append(pk)
    Prediction.objects.filter(pk__in=replaced).update(replaced=True)
    Prediction.objects.bulk_create(
        Prediction(
            patient_id=pk,
            baseline=baselines[pk],
            **{name: getattr(forecast, name) for name in ("date", "probability", "model_version")},
            **{name: (forecast.outlook or {}).get(name) for name in OUTLOOK},
        )
        for (pk, _), forecast in new.items()
    )


def new_outcomes(days: pd.DataFrame, today: dict[int, date]) -> Outcomes:
    """Finds the recent predictions whose outcome differs from what the diaries now say."""
    recent = _standing(today, since=min(today.values()) - SCORED_FOR + timedelta(1))
    rows = list(recent.values_list("patient", "date", "horizon", "id", "headache", "headache_days"))
    if not rows:
        return {}
    asked = pd.DataFrame(
        # An outlook is scored only when its horizon has passed.
        [
            (patient, day.toordinal(), span if (today[patient] - day).days >= (span or 0) else None)
            for patient, day, span, *_ in rows
        ],
        columns=["patient", "day", "horizon"],
    )
    changed: Outcomes = defaultdict(list)
    for row, found in zip(rows, recurrence.outcomes(days, asked).to_numpy().tolist(), strict=True):
        pk, stored_headache, stored_days = row[3:]
        if (headache := None if isnan(found[0]) else bool(found[0])) != stored_headache:
            changed["headache", headache].append(pk)
        if (headache_days := None if isnan(found[1]) else found[1]) != stored_days:
            changed["headache_days", headache_days].append(pk)
    return changed


def store(outcomes: Outcomes) -> None:
    for (name, value), ids in outcomes.items():
        Prediction.objects.filter(pk__in=ids).update(**{name: value})


def _standing(patients: Iterable[int], *, since: date) -> QuerySet[Prediction]:
    """Each day's last forecast."""
    return Prediction.objects.filter(patient__in=list(patients), date__gte=since, replaced=False)
