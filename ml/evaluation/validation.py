"""Cross-validation. All tuning and selection happens inside a model's own `fit`."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from ml.evaluation import metrics
from ml.evaluation.folds import N_SPLITS, stratified_folds
from ml.reports import Scores


class Fold(NamedTuple):
    """A fitted model, and rows that it was not fitted on."""

    model: Any
    X: pd.DataFrame
    y: np.ndarray
    groups: np.ndarray


class CrossValidation:
    """A model's predictions on held-out rows, fold after fold."""

    def __init__(self, folds: Iterable[Fold]) -> None:
        self.folds = list(folds)
        self.index = np.concatenate([fold.X.index for fold in self.folds])
        self.y = np.concatenate([fold.y for fold in self.folds])
        self.groups = np.concatenate([fold.groups for fold in self.folds])
        self.classes = np.unique(np.concatenate([self.y, self.folds[0].model.classes_]))
        self.y_proba = np.vstack([proba_of(f.model, f.X, self.classes) for f in self.folds])
        self.losses = brier_losses(self.y, self.y_proba, self.classes)

    def predict(self) -> np.ndarray:
        return np.concatenate([fold.model.predict(fold.X) for fold in self.folds])

    def scores(self) -> Scores:
        scores = metrics.label_scores(self.y, self.predict(), self.groups)
        scores["brier"] = float(self.losses.mean())
        if len(self.classes) == 2:
            scores["auroc"] = metrics.auroc(self.y == self.classes[1], self.y_proba[:, 1])
        return scores

    def beats(self, other: "CrossValidation") -> bool:
        """Test for a lower Brier score, one-sided at the 1% level, counting each group once."""
        gains = pd.Series(other.losses - self.losses).groupby(self.groups).mean()
        return bool(gains.mean() > 2.33 * gains.std() / len(gains) ** 0.5)


def cross_validate(
    model: Any,
    X: pd.DataFrame,
    y: np.ndarray,
    groups: np.ndarray,
    *,
    n_splits: int = N_SPLITS,
    n_repeats: int = 1,
    random_state: int | None = 0,
) -> CrossValidation:
    """Validate on stratified folds that keep each group's rows together."""
    seeds = [None if random_state is None else random_state + n for n in range(n_repeats)]
    return CrossValidation(
        Fold(clone(model).fit(X.iloc[train], y[train]), X.iloc[test], y[test], groups[test])
        for seed in seeds
        for train, test in stratified_folds(groups, y, n_splits, seed)
    )


def proba_of(model: Any, X: Any, classes: np.ndarray) -> np.ndarray:
    """Predict probabilities for the sorted `classes`, with zero for any that the model never saw."""
    y_proba = np.zeros((len(X), len(classes)))
    y_proba[:, np.searchsorted(classes, model.classes_)] = model.predict_proba(X)
    return y_proba


def brier_losses(y: np.ndarray, y_proba: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return each row's Brier score, scaled so that two classes give the usual one."""
    return ((y_proba - (y[:, None] == classes)) ** 2).sum(axis=1) / 2
