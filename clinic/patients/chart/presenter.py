from calendar import Calendar
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from typing import Any

from django.utils.html import format_html

from clinic.pages import words
from clinic.patients.review import Review
from diary.models import Attack, Dose, Patient
from diary.rules import months
from diary.rules.days import has_end, known_until
from diary.rules.spans import HOUR

CALENDAR_MONTHS = 6
SIDES = {"left": "left side", "right": "right side", "both": "both sides"}
SYMPTOMS = {
    "worse_with_activity": "worse with activity",
    **{name: name for name in ("nausea", "vomiting", "photophobia", "phonophobia")},
}
STATE_NAMES = {
    "free": "No headache",
    "headache": "Headache",
    "migraine": "Migraine",
    "unlogged": "Not logged",
    "future": "",
}


def day_state(day: Mapping[str, Any] | None) -> str:
    if day is None or day["headache"] is None:
        return "unlogged"
    return "migraine" if day["migraine"] else "headache" if day["headache"] else "free"


def tile(review: Review, name: months.MeasureName) -> dict[str, Any]:
    return {
        "label": words.MEASURES[name],
        "now": review.month[name],
        "baseline": review.baseline and review.baseline[name],
        "fall": review.falls[name],
    }


def attacks(patient: Patient, shown: Iterable[Attack]) -> list[dict[str, Any]]:
    """Each attack with its symptoms in words, and the doses taken on its days."""
    shown = list(shown)
    first = min((attack.date for attack in shown), default=date.max)
    doses = list(
        Dose.objects.filter(patient=patient, deleted=False, date__gte=first).order_by("at")
    )
    return [
        {
            "attack": attack,
            "has_end": has_end(attack),
            "hours": (known_until(attack) - attack.start) / HOUR,
            "features": [
                *(text for text in (SIDES.get(attack.side), attack.get_quality_display()) if text),
                *(text for name, text in SYMPTOMS.items() if getattr(attack, name)),
                *(f"{kind} aura" for kind in attack.aura or []),
            ],
            "doses": [dose for dose in doses if attack.date <= dose.date <= attack.last_date],
        }
        for attack in shown
    ]


def events(review: Review) -> list[dict[str, Any]]:
    """Treatments given, started and stopped, oldest first."""
    treatments = review.treatments
    marks = [(cycle["start"], f"BoNT-A {cycle['number']}") for cycle in treatments.cycles]
    for course in treatments.courses:
        marks += [
            (course["date"], course["drug"]),
            (course["stopped_on"], f"Stopped {course['drug']}"),
        ]
    return [{"date": day, "text": text} for day, text in sorted(mark for mark in marks if mark[0])]


def calendar(review: Review) -> list[dict[str, Any]]:
    """The diary's last months, oldest first, as weeks of table cells.

    The cells are written here, since a template spent a fifth of the page's time on them.
    """
    days, today = review.days, review.today
    firsts = [max(days).replace(day=1)] if days else []
    while 0 < len(firsts) < CALENDAR_MONTHS and firsts[0] > min(days):
        firsts.insert(0, (firsts[0] - timedelta(1)).replace(day=1))

    def cell(day: date) -> str:
        logged = days.get(day) or {}
        state = "future" if day > today and not logged else day_state(days.get(day))
        return format_html(
            '<td class="day {0}" title="{1}">{2}<span class="unseen">{1}</span></td>',
            f"{state} medicated" if logged.get("acute_medication") else state,
            _describe(state, logged),
            day.day,
        )

    return [
        {
            "first": first,
            "weeks": [
                [cell(day) if day.month == first.month else None for day in week]
                for week in Calendar().monthdatescalendar(first.year, first.month)
            ],
        }
        for first in firsts
    ]


def _describe(state: str, day: Mapping[str, Any]) -> str:
    parts = [
        STATE_NAMES[state],
        day.get("intensity") and f"pain {day['intensity']}",
        day.get("acute_medication") and "acute medication",
        day.get("late") and "added later",
    ]
    return ", ".join(part for part in parts if part)
