from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from ml.evaluation import metrics
from ml.evaluation.comparison import compare
from ml.evaluation.folds import duplicate_groups, patient_folds, stratified_folds
from ml.evaluation.validation import cross_validate
from tests.ml.test_diagnosis import table
from tests.ml.test_response import cohort

GOOD, WEAK = LogisticRegression(), LogisticRegression(C=0.001)
BAD = DummyClassifier(strategy="most_frequent")


def test_patients_are_dealt_into_folds_in_turn_and_never_split():
    who = np.repeat(np.arange(1, 13), 3)
    assert [set(who[test] % 5) for _, test in patient_folds(who)] == [{1}, {2}, {3}, {4}, {0}]
    for train, test in patient_folds(who, random_state=3):
        assert set(who[train]).isdisjoint(who[test])


def test_folds_are_stratified_and_keep_identical_rows_together():
    X, y = table(60)
    X, y = pd.concat([X, X[:20]]), np.concatenate([y, y[:20]])
    groups = duplicate_groups(X)
    for train, test in stratified_folds(groups, y):
        assert set(groups[train]).isdisjoint(groups[test])
        assert pd.Series(groups[test]).groupby(y[test]).nunique().tolist() == [4, 4, 4]


def test_within_patient_auroc_ignores_differences_between_patients():
    y, who = np.array([1, 1, 0, 1, 0, 0]), np.array([1, 1, 1, 2, 2, 2])
    assert metrics.within_patient_auroc(y, np.array([0.9] * 3 + [0.1] * 3), who) == 0.5
    assert metrics.within_patient_auroc(y, np.array([0.9, 0.9, 0.8, 0.2, 0.1, 0.3]), who) == 0.75


def test_auroc_agrees_with_scikit_learn_through_ties():
    random = np.random.default_rng(0)
    y, y_proba = random.integers(2, size=200), random.random(200).round(1)
    assert metrics.auroc(y, y_proba) == pytest.approx(roc_auc_score(y, y_proba))
    assert metrics.auroc(y * 0, y_proba) is None


def test_an_interval_resamples_whole_patients():
    who, samples = np.array([5, 1, 5, 2, 3, 3, 4, 5]), []
    metrics.interval(samples.append, who)
    for rows in samples:
        times = pd.Series(np.bincount(rows, minlength=len(who))).groupby(who)
        assert (times.nunique().max(), times.first().sum()) == (1, 5)
    assert len(samples) == metrics.RESAMPLES


def compared(signal, **models):
    X, y = cohort(200, 4, signal)
    validate = partial(cross_validate, X=X, y=y, groups=np.arange(200))
    return compare(validate, baseline=DummyClassifier(), **models)


@pytest.mark.parametrize(
    ("candidate", "current", "beats_baseline", "keeps_current"),
    [
        (GOOD, None, True, False),
        (DummyClassifier(), None, False, False),
        (GOOD, WEAK, True, False),
        (WEAK, GOOD, True, True),
        (BAD, GOOD, False, True),
        (BAD, DummyClassifier(strategy="stratified", random_state=0), False, False),
    ],
)
def test_the_serving_rule(candidate, current, beats_baseline, keeps_current):
    result = compared(3, candidate=candidate, current=current)
    assert (result.beats_baseline, result.keeps_current) == (beats_baseline, keeps_current)


@pytest.mark.parametrize("current", [LogisticRegression(), DummyClassifier()])
def test_a_current_model_that_is_made_like_another_is_not_validated_again(current):
    assert compared(3, candidate=GOOD, current=current).current is None


def test_a_gain_that_could_be_luck_counts_only_where_significance_is_not_asked_for():
    assert not compared(0.5, candidate=GOOD).beats_baseline
    assert compared(0.5, candidate=GOOD, significant=False).beats_baseline
