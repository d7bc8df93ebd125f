from datetime import date

from diary.rules import months


def month(headache, free, checked_in=True):
    answers = [True] * headache + [False] * free
    days = {
        date(2026, 3, n + 1): dict.fromkeys(months.DAY_MEASURES, answer)
        | {"date": date(2026, 3, n + 1), "checked_in": checked_in, "hours": None}
        for n, answer in enumerate(answers)
    }
    return months.period(days, date(2026, 3, 28))


def test_a_month_is_prorated_from_twenty_days():
    assert month(9, 12)["migraine"]["per_28_days"] == 12.0
    assert month(10, 10)["migraine"]["per_28_days"] == 14.0
    assert month(9, 10)["migraine"] == {"count": 9, "unknown_days": 0, "per_28_days": None}


def test_attacks_alone_give_no_rate_but_daily_headache_does():
    assert month(22, 0, checked_in=False)["headache"]["per_28_days"] is None
    assert month(22, 0)["headache"]["per_28_days"] == 28
