"""What the families of classifiers share."""

from itertools import combinations
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC
from sklearn.utils import _safe_indexing

from ml.cases import inner_folds, probabilities


class Classifier(ClassifierMixin, BaseEstimator):
    classes_: np.ndarray

    def predict(self, X: Any) -> np.ndarray:
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])


class OneAgainstRestSVM(Classifier):
    """Its margins become probabilities by a temperature, fitted on inner folds."""

    def __init__(self, C: float = 10, kernel: str = "rbf") -> None:
        self.C = C
        self.kernel = kernel

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        svm = OneVsRestClassifier(SVC(C=self.C, kernel=self.kernel))
        self.model_ = CalibratedClassifierCV(
            svm, method="temperature", cv=inner_folds(X, y), ensemble=True
        ).fit(X, y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(self.model_.predict_proba(X))


def lightgbm(**parameters: Any) -> Any:
    """On one thread, since with more it hangs in a forked worker."""
    from lightgbm import LGBMClassifier  # Here, so that the rest works where OpenMP is missing.

    return LGBMClassifier(random_state=0, verbose=-1, n_jobs=1, **parameters)


def small_lightgbm() -> Any:
    return lightgbm(n_estimators=60, num_leaves=6, min_child_samples=4, learning_rate=0.12)


def best_team(
    models: dict[str, Any], X: Any, y: np.ndarray, favourite: str = ""
) -> tuple[dict[str, Any], float | None]:
    """Fits the one to three models whose average has the best Brier score on inner folds, and
    gives its accuracy there. A `favourite` stays unless beaten by two standard errors.
    """
    classes, folds = np.unique(y), inner_folds(X, y, 4)
    chosen: tuple[str, ...] = (favourite or next(iter(models)),)
    accuracy = None
    if len(folds) > 1:
        truth = np.concatenate([y[test] for _, test in folds])[:, None] == classes
        parts = [
            (_safe_indexing(X, train), y[train], _safe_indexing(X, test)) for train, test in folds
        ]
        found = {
            name: np.vstack(
                [
                    probabilities(clone(model).fit(rows, labels), unseen, classes)
                    for rows, labels, unseen in parts
                ]
            )
            for name, model in models.items()
        }
        teams = {
            team: np.mean([found[name] for name in team], axis=0)
            for size in (1, 2, 3)
            for team in combinations(models, size)
        }
        losses = {team: ((chances - truth) ** 2).sum(axis=1) for team, chances in teams.items()}
        best = min(losses, key=lambda team: losses[team].mean())
        gain = losses[chosen] - losses[best]
        if not favourite or gain.mean() > 2 * gain.std() / len(gain) ** 0.5:
            chosen = best
        accuracy = float(np.mean(teams[chosen].argmax(axis=1) == truth.argmax(axis=1)))
    return {name: models[name].fit(X, y) for name in chosen}, accuracy
