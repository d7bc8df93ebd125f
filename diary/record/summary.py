"""The figures that the patient's app, the API and the dashboard all show."""

from datetime import date, timedelta
from typing import Any

from diary import sql
from diary.models import Day, Forecast, Patient
from diary.record import questionnaires
from diary.rules import months, overuse

MONTHS_SHOWN = 13


def summary(patient: Patient) -> dict[str, Any]:
    today = patient.today()
    fields = ("date", "checked_in", "drug_classes", "hours", *months.DAY_MEASURES)
    since = today - timedelta(MONTHS_SHOWN * months.MONTH)
    rows: list[Any] = sql.dicts(Day, fields, "patient_id = %s AND date > %s", patient.pk, since)
    days = {day["date"]: day for day in rows}
    last = months.last_day(days, today)
    return {
        "today": today,
        "months": recent_months(days, last),
        "medication": medication(days, last),
        "questionnaires": questionnaires.histories(patient),
    }


def recent_months(days: months.Days, today: date, most: int = MONTHS_SHOWN) -> list[months.Period]:
    count = (today - min([today, *days])).days // months.MONTH + 1
    return months.series(days, today, min(count, most))


def medication(days: months.Days, last: date) -> list[dict[str, Any]]:
    return [
        {**use._asdict(), "near_threshold": use.near_threshold, "overused": use.overused}
        for use in overuse.monthly_use(day["drug_classes"] for day in months.within(days, last))
    ]


def forecast(patient: Patient) -> Forecast:
    for stored in sql.objects(Forecast, "patient_id = %s", patient.pk):
        # "No recent diary" is withdrawn at once by a new entry. A risk stands until it is rescored.
        if stored.is_unexpired and (
            stored.status == Forecast.Status.READY or stored.revision == patient.revision
        ):
            return stored
    return Forecast()
