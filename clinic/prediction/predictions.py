"""Keeps every forecast, and scores it once the patient has logged its day."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from math import isnan
from typing import Any

import pandas as pd
from django.db import transaction
from django.utils import timezone

from clinic.models import Prediction
from diary import sql
from diary.models import Forecast
from ml import recurrence

SCORED_FOR = timedelta(60)  # Time for an outlook to end, and for a paper diary to be copied in.


def keep(forecasts: list[Forecast], baselines: dict[int, Any]) -> None:
    ready = {forecast.pk: forecast for forecast in forecasts if forecast.date}
    first = min((forecast.date for forecast in ready.values() if forecast.date), default=date.max)
    replaced = []
    for pk, patient, day, *said in _standing(list(ready), first, "probability", "model_version"):
        new = ready.get(patient)
        if new and new.date == day:
            if [new.probability, new.model_version] == said:
                del ready[patient]
            else:
                replaced.append(pk)
    Prediction.objects.filter(pk__in=replaced).update(replaced=True)
    now = timezone.now()
    new_rows = (
        Prediction(
            patient_id=pk,
            made_at=now,
            baseline=baselines[pk],
            **{name: getattr(forecast, name) for name in ("date", "probability", "model_version")},
            **{
                name: (forecast.outlook or {}).get(name)
                for name in ("horizon", "expected", "low", "high")
            },
        )
        for pk, forecast in ready.items()
    )
    sql.upsert(Prediction, map(vars, new_rows))


def score(days: pd.DataFrame, today: dict[int, date]) -> None:
    first = min(today.values()) - SCORED_FOR + timedelta(1)
    rows = _standing(list(today), first, "horizon", "headache", "headache_days")
    if not rows:
        return
    asked = pd.DataFrame(
        # An outlook is scored only when its horizon has passed.
        [
            (patient, day.toordinal(), span if (today[patient] - day).days >= (span or 0) else None)
            for _, patient, day, span, *_ in rows
        ],
        columns=["patient", "day", "horizon"],
    )
    changed: defaultdict[tuple[str, Any], list[int]] = defaultdict(
        list
    )  # Few outcomes differ, so a batch takes few statements.
    for row, found in zip(rows, recurrence.outcomes(days, asked).to_numpy().tolist(), strict=True):
        headache, headache_days = found
        if (flag := None if isnan(headache) else bool(headache)) != row[-2]:
            changed["headache", flag].append(row[0])
        if (count := None if isnan(headache_days) else headache_days) != row[-1]:
            changed["headache_days", count].append(row[0])
    if changed:
        with transaction.atomic():
            for (name, value), ids in changed.items():
                Prediction.objects.filter(pk__in=ids).update(**{name: value})


def _standing(patients: list[int], first: date, *names: str) -> list[Sequence[Any]]:
    """The id, patient, date and `names` of each day's last forecast."""
    where = f"patient_id IN ({sql.marks(patients)}) AND date >= %s AND NOT replaced"
    columns = ("id", "patient_id", "date", *names)
    return sql.select(Prediction, columns, where, *patients, first) if patients else []
