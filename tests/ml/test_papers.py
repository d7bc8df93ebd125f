import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

from ml.papers import recurrence
from ml.papers.response import annealing, consensus, rank_tests
from ml.papers.response.methods import LEARNERS, METHODS, SEARCHES, Categories, PaperClassifier
from ml.papers.response.selection import SELECTIONS
from ml.response import evaluation
from tests.ml.test_response import cohort

# Parrales Bravo 2019: Table 16, and Tables 9, 12 and 13 without their SVM rows.
ROOTS = (
    "1690 1056 668 516 500 482 464 350 310 300 300 300 248 248 230 230 222 184 182 176 168 120 114 112 "
    "110 100 94 92 90 70 54 50 42 42 28 18 18 12 10"
)
FIRST = (
    "57.89 50 56.57 50 51.31 53.94 50 43.42 63.15 51.31 55.26 50 57.89 59.21",
    "64.47 53.94 51.31 57.89 65.78 59.21 56.58 60.52 63.15 55.26 56.57 52.63 59.21 63.15",
    "64.98 75 67.11 61.24 67.11 65.79 75 61.85 65.79 60.53 80.77 84.61 67.11 65.79",
)
SECOND = (
    "51.56 59.37 59.37 48.43 51.56 45.31 54.68 57.81 56.25 62.5 51.56 56.25 48.43 51.56",
    "70.31 42.18 68.75 60.93 62.5 62.5 64.06 54.68 54.68 59.37 65.62 59.37 65.62 56.25",
    "67.64 81.25 72.02 73.44 62.5 64.07 81.25 73.43 67.62 67.62 81.25 85.94 63.63 67.62",
)


def test_the_papers_root_threshold():
    assert consensus.threshold(map(int, ROOTS.split()), 0.99) == pytest.approx(1449.08)


@pytest.mark.parametrize(
    ("tables", "p", "pair"), [(FIRST, 1.753e-6, 0.1588), (SECOND, 2.146e-6, 0.0720)]
)
def test_the_papers_kruskal_wallis_and_nemenyi_tests(tables, p, pair):
    found, pairs = rank_tests.compare({row: [float(n) for n in row.split()] for row in tables})
    assert (found, pairs[0]["p"]) == pytest.approx((p, pair), rel=2e-3)


def test_categories_cut_at_one_standard_deviation():
    X = pd.DataFrame({"n": [0, 4, 5, 6, 10, np.nan], "flag": [0, 0, 0, 0, 1, np.nan]})
    assert Categories().fit_transform(X).T.tolist() == [
        [0, 0.5, 0.5, 0.5, 1, 0.5],
        [0, 0, 0, 0, 1, 0],
    ]


@pytest.mark.parametrize(
    "name",
    ["best", "logistic", *LEARNERS, *(f"stump+{s}" for s in SEARCHES), "ibk+sa", "cluster-vote+sa"],
)
def test_every_method_learns_a_plain_signal_from_a_table_with_gaps_and_text(name):
    y = np.arange(60) % 2
    X = pd.DataFrame(
        {"a": y, "b": np.where(y, "high", "low"), "c": y + np.arange(60) / 200, "empty": np.nan}
    )
    X.loc[::7, "c"] = np.nan
    model = clone(METHODS[name]).fit(X[:40], y[:40])
    assert model.predict(X[40:]).tolist() == y[40:].tolist()
    assert model.predict_proba(X.assign(b="unseen")).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("name", SELECTIONS)
def test_each_selection_finds_a_planted_feature(name):
    X, y = cohort(200, 8, signal=4)
    kept = SELECTIONS[name](Categories().fit_transform(X), y)
    assert 3 in kept
    assert len(kept) < 8


def test_cached_distances_stay_exact_through_a_search():
    X, y = cohort(76, 52)
    rows, random = Categories().fit_transform(X), np.random.default_rng(1)
    errors = annealing.NeighbourErrors(rows, y, annealing.draw_weights(random, 52))
    weights, error = annealing.anneal(errors, 20_000, random)
    knn, rows = KNeighborsClassifier(2, weights="distance"), rows * weights
    wrong = sum((knn.fit(rows[a], y[a]).predict(rows[b]) != y[b]).sum() for a, b in errors.folds)
    assert error == wrong / 76


def test_annealing_flatters_itself_on_noise_and_the_outer_loop_does_not():
    X, y = cohort(100, 52)
    found = evaluation.scores(
        evaluation.validate(PaperClassifier("ibk", "sa"), X, y, np.arange(100), n_repeats=1)
    )
    assert found["tuned_accuracy"] > 0.8
    assert found["accuracy"] < 0.62


def test_a_two_valued_text_column_is_one_feature():
    X = pd.DataFrame({"sex": list("fmfm"), "site": list("abca")})
    assert Categories().fit(X).names_ == ["sex", "site", "site", "site"]


@pytest.mark.slow
def test_the_consensus_tree_has_a_planted_signal_at_its_root():
    assert consensus.consensus_tree(*cohort(400, 52, signal=1.5))[0]["feature"] == "x3"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SVM", "KNN", "MLP", "Random forest", "Gradient boosting"])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_search_skips_only_points_that_repeat_a_fit(name):
    X, y = cohort(150, len(recurrence.FEATURES), signal=1)
    model, grid = clone(recurrence.CLASSIFIERS[name]), dict(recurrence.GRIDS[name])
    for size, small in {"n_estimators": 3, "max_iter": 5}.items():
        if size in model.get_params() and name != "SVM":
            grid[size] = [small]
    folds, scoring = [(range(100), range(100, 150))], "roc_auc" if name == "SVM" else "neg_log_loss"
    whole, distinct = (
        GridSearchCV(model, points, cv=folds, scoring=scoring, error_score="raise").fit(X, y)
        for points in (grid, recurrence.distinct_settings(grid))
    )
    assert len(distinct.cv_results_["params"]) < len(whole.cv_results_["params"])
    assert distinct.best_params_ == whole.best_params_
    assert set(distinct.cv_results_["mean_test_score"]) == set(whole.cv_results_["mean_test_score"])
