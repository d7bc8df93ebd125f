"""The features of a migraine attack: ICHD-3 1.1, criteria C and D."""

from diary.rules.logic import Answer, all_of, any_of, at_least

MODERATE_PAIN = 4  # On the 0–10 scale.


def criterion_c(
    *,
    unilateral: Answer,
    pulsating: Answer,
    moderate_or_severe: Answer,
    worse_with_activity: Answer,
) -> Answer:
    return at_least(2, unilateral, pulsating, moderate_or_severe, worse_with_activity)


def criterion_d(
    *, nausea: Answer, vomiting: Answer, photophobia: Answer, phonophobia: Answer
) -> Answer:
    return any_of(nausea, vomiting, all_of(photophobia, phonophobia))
