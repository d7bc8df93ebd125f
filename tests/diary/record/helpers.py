from datetime import timedelta

from diary.models import CheckIn
from diary.record import writes

HIT6_KEYS = ("pain", "activities", "rest", "energy", "mood", "focus")


def log_days(patient, pattern, days_ago=1):
    """`pattern` has y, n or . for each day, and its last falls `days_ago`."""
    last = patient.today() - timedelta(days_ago)
    days = {last - timedelta(n): mark for n, mark in enumerate(reversed(pattern)) if mark != "."}
    changes = [
        writes.Change(CheckIn, str(day), {"date": day, "headache": mark == "y"})
        for day, mark in days.items()
    ]
    writes.apply(patient, changes)


def hit6(date, points, wording="cephalog-1"):
    answers = dict(zip(HIT6_KEYS, points, strict=True))
    return {"date": date, "instrument": "hit6", "wording": wording, "answers": answers}
