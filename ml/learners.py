"""Learners that more than one family uses."""

from itertools import combinations
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.utils import Tags

from ml.base import Classifier
from ml.evaluation.folds import inner_folds
from ml.evaluation.validation import brier_losses, proba_of


def lightgbm(random_state: int | None = 0, **hyperparameters: Any) -> Any:
    """Make a LightGBM classifier with one thread, since with more it hangs in a forked worker."""
    from lightgbm import LGBMClassifier  # Here, so that the rest works where OpenMP is missing.

    return LGBMClassifier(random_state=random_state, verbose=-1, n_jobs=1, **hyperparameters)


def small_lightgbm(seed: int | None) -> Any:
    return lightgbm(seed, n_estimators=60, num_leaves=6, min_child_samples=4, learning_rate=0.12)


class NaiveBayes(GaussianNB):
    """Gaussian naive Bayes with a floor on variance: a category is often constant within a class."""

    def fit(self, X: Any, y: Any) -> Self:
        super().fit(X, y)
        self.var_: np.ndarray = np.maximum(self.var_, 0.01)
        return self


class OneAgainstRestSVM(Classifier):
    """An SVM for each class. Margins become probabilities by a temperature, fitted on inner folds.

    Parameters:
        C, kernel: As in `SVC`.
        random_state: Seeds the inner folds.
    Attributes:
        model_: The calibrated SVMs.
    """

    def __init__(self, C: float = 10, kernel: str = "rbf", random_state: int | None = 0) -> None:
        self.C, self.kernel, self.random_state = C, kernel, random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = False
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._start_fit(X, y)
        if len(self.classes_) < 2:
            raise ValueError("An SVM needs more than one class.")
        svm = OneVsRestClassifier(SVC(C=self.C, kernel=self.kernel))
        folds = inner_folds(X, y, random_state=self.random_state)
        self.model_ = CalibratedClassifierCV(svm, method="temperature", cv=folds, ensemble=True)
        self.model_.fit(X.to_numpy(), y)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        rows = self._table(X).to_numpy()
        return self.model_.predict_proba(rows)


def select_members(
    candidates: dict[str, Any], X: Any, y: Any, *, random_state: int | None, favourite: str = ""
) -> tuple[dict[str, Any], float | None]:
    """Fit the one to three candidates whose average has the best Brier score on inner folds.

    Also returns its accuracy there. A `favourite` stays unless beaten by two standard errors.
    """
    classes, folds = np.unique(y), inner_folds(X, y, 4, random_state)
    chosen: tuple[str, ...] = (favourite or next(iter(candidates)),)
    accuracy = None
    if len(folds) > 1:
        y_true = np.concatenate([y[test] for _, test in folds])
        parts = [(X.take(train, 0), y[train], X.take(test, 0)) for train, test in folds]
        y_proba = {
            name: np.vstack([proba_of(clone(model).fit(a, b), c, classes) for a, b, c in parts])
            for name, model in candidates.items()
        }
        votes = {
            names: np.mean([y_proba[name] for name in names], axis=0)
            for size in (1, 2, 3)
            for names in combinations(candidates, size)
        }
        losses = {names: brier_losses(y_true, vote, classes) for names, vote in votes.items()}
        best = min(losses, key=lambda names: losses[names].mean())
        gain = losses[chosen] - losses[best]
        if not favourite or gain.mean() > 2 * gain.std() / len(gain) ** 0.5:
            chosen = best
        accuracy = float(np.mean(classes[votes[chosen].argmax(axis=1)] == y_true))
    return {name: candidates[name].fit(X, y) for name in chosen}, accuracy
