import pytest

from diary.rules.intake import answers
from tests.diary.rules.intake.helpers import M


@pytest.mark.parametrize(
    ("change", "text"),
    [
        ({"minutes": 180, "per_day": 12}, "longer than a day"),
        ({"pattern": "continuous"}, "never stops"),
        ({"months": 600}, "longer than the patient's life"),
        ({"days": 10, "migraine_days": 12}, "more migraine days"),
    ],
)
def test_contradictions_are_named(change, text):
    assert list(answers.contradictions(M)) == []
    assert text in " ".join(answers.contradictions(answers.applicable(M | change)))


def test_an_answer_is_described_with_one_unit():
    assert answers.described("minutes", 720) == "Duration untreated: 4 to 24 hours"
    assert answers.described("minutes", 90) == "Duration untreated (minutes): 90"


def test_a_number_does_not_differ_from_the_range_that_holds_it():
    tapped = {"attacks": 5, "minutes": 720, "days": 6}
    typed = {"attacks": 6, "minutes": 300, "days": 10}
    assert answers.differences(typed, tapped) == ["Days a month: 4 to 9"]
