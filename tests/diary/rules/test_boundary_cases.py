"""Clinical boundary cases for overuse, counting and questionnaires."""

from datetime import date
from itertools import product

import pytest

from clinic.patients.rules import menstrual
from clinic.treatments.rules import response
from diary.rules import drugs, migraine_features, months, overuse
from diary.rules.questionnaires import HIT6, MIDAS
from tests.helpers import HIT6_KEYS


def use(*days):
    return overuse.monthly_use({drugs.classify(name) for name in day} for day in days)


@pytest.mark.parametrize(
    ("days", "codes"),
    [
        ([["Sumatriptan"]] * 10, ["8.2.2"]),
        ([["Sumatriptan"]] * 9, []),
        ([["Ibuprofen"]] * 14, []),
        ([["Paracetamol"]] * 8 + [["Ibuprofen"]] * 7, ["8.2.3"]),
        ([["Paracetamol", "Aspirin"]] * 14, []),
        ([["Sumatriptan"]] * 5 + [["Ibuprofen"]] * 5, ["8.2.6"]),
        ([["Sumatriptan"]] * 4 + [["Ibuprofen"]] * 4 + [["Sumatriptan", "Ibuprofen"]], []),
        ([["Imigran", "Ibuprofen"]] * 10, ["8.2.2"]),
        ([["Excedrin"]] * 10, ["8.2.5"]),
        ([["Reyvow"]] * 10 + [["Nurtec"]] * 10 + [["Ibuprofen"]], []),
    ],
)
def test_medication_overuse(days, codes):
    assert [overuse.THRESHOLDS[row.drug_class][1] for row in use(*days) if row.overused] == codes


def test_notice_comes_before_the_threshold():
    notices = [use(*[["Zomig"]] * days)[0] for days in (7, 8, 10)]
    assert [(n.near_threshold, n.overused) for n in notices] == [(0, 0), (1, 0), (1, 1)]


@pytest.mark.parametrize(
    ("name", "own", "expected"),
    [
        ("IMIGRAN 50 mg", "", "triptan"),
        ("Ibuprofen 600mg", "opioid", "non_opioid"),
        ("sumatriptan nasal spray", "", "triptan"),
        ("Tylenol 500", "", "non_opioid"),
        ("Tylenol 3", "", "combination"),
        ("Tylenol 4", "combination", "combination"),
        ("Lasmiditan", "", "ditan"),
        ("My fizzy tablets", "combination", "combination"),
        ("My fizzy tablets", "", "unknown"),
    ],
)
def test_drug_classes(name, own, expected):
    assert drugs.classify(name, own) == expected


def test_menstrual_window_has_no_day_zero():
    assert menstrual.window(date(2026, 3, 10)) == [date(2026, 3, day) for day in range(8, 13)]


def month(headache, free, checked_in=True):
    answers = [True] * headache + [False] * free
    days = {
        date(2026, 3, n + 1): dict.fromkeys(months.MEASURES, answer)
        | {"checked_in": checked_in, "hours": None}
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


@pytest.mark.parametrize(
    ("days", "level"), [(15, 0), (14, 30), (10, 50), (5, 75), (25, 0), (None, None)]
)
def test_responders(days, level):
    assert response.level(response.fall(20, days)) == level


@pytest.mark.parametrize(
    ("points", "score"), [((6, 6, 8, 8, 10, 11), 49), ((10,) * 6, 60), ((10,) * 5 + (None,), None)]
)
def test_hit6_score(points, score):
    assert HIT6.score(dict(zip(HIT6_KEYS, points, strict=True))) == score


def test_hit6_bands_and_change():
    bands = [HIT6.band(score).split()[0] for score in (49, 50, 55, 56, 59, 60)]
    assert bands == ["Little", "Some", "Some", "Substantial", "Substantial", "Severe"]
    assert (HIT6.is_meaningful(61 - 66), HIT6.is_meaningful(60 - 66)) == (False, True)


@pytest.mark.parametrize(("days", "grade"), [(5, "I"), (6, "II"), (20, "III"), (21, "IV")])
def test_midas_grades_leave_out_the_last_two_items(days, grade):
    answers = {item.key: 0 for item in MIDAS.items} | {"home_missed": days, "headache_days": 40}
    assert MIDAS.band(MIDAS.score(answers)).startswith(f"Grade {grade}:")


@pytest.mark.parametrize(
    ("criterion", "definition"),
    [
        (migraine_features.criterion_c, lambda *features: sum(features) >= 2),
        (
            migraine_features.criterion_d,
            lambda nausea, vomits, light, sound: nausea or vomits or (light and sound),
        ),
    ],
)
def test_a_criterion_is_unknown_exactly_when_the_missing_answers_could_change_it(
    criterion, definition
):
    names = list(criterion.__annotations__)[:4]
    for answers in product([True, False, None], repeat=4):
        completions = product(*([True, False] if a is None else [a] for a in answers))
        outcomes = {definition(*completion) for completion in completions}
        expected = outcomes.pop() if len(outcomes) == 1 else None
        assert criterion(**dict(zip(names, answers, strict=True))) is expected
