from itertools import product

import pytest

from diary.rules import migraine_features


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
