from dataclasses import replace

import pytest

from diary.rules.questionnaires import HIT6, MIDAS
from tests.diary.record.helpers import HIT6_KEYS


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
    ("mistake", "need"),
    [
        ({"key": "HIT 6"}, "a key"),
        ({"items": HIT6.items * 2}, "a different key"),
        ({"items": (replace(HIT6.items[0], key="date"),), "bands": {0: "Any"}}, "a different key"),
        ({"options": ("No", "Yes")}, "one option"),
        ({"bands": {37: "Some"}}, "a band"),
        ({"bands": {36: "x" * 61}}, "band names"),
    ],
)
def test_a_faulty_definition_is_refused_with_its_reason(mistake, need):
    with pytest.raises(ValueError, match=f"HIT-6 needs {need}"):
        replace(HIT6, **mistake)
