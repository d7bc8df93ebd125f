import pytest

from diary.rules.intake import answers, flags
from diary.rules.intake.question import Kind
from diary.rules.intake.questions import QUESTIONS
from tests.diary.rules.intake.shared_cases import CASES


def counts_an_answer_to(key, case):
    question = QUESTIONS[key]
    first, *others = case.headaches
    an_answer = [] if question.kind == Kind.MANY else next(iter(question.options), 0)
    given = case.person | first
    if given.get(key) is None:
        given[key] = an_answer
    return key in answers.cases({"person": case.person, "headaches": [given, *others]})[0]


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_server_reads_an_intake_as_the_phone_does(case):
    assert answers.problems(case.answers) == {}
    found = flags.in_intake(case.answers, case.finished, case.recorded_age)
    urgencies = [flag.urgency.name.lower() for flag in found if flag.urgency.is_red_flag]
    assert next(iter(urgencies), None) == case.urgency
    assert sorted({flag.sign for flag in found} - {""}) == case.signs
    counted = [key for key in case.asks + case.skips + case.waits if counts_an_answer_to(key, case)]
    assert counted == case.asks + case.waits
