import warnings
from collections.abc import Callable, Sequence
from functools import cache
from itertools import permutations
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso, LassoCV

from ml.base import Classifier
from ml.evaluation.folds import inner_folds, stratified_folds
from ml.learners import small_lightgbm
from ml.tables import Encoder

MOST_SEARCHED = 5  # Classes. With more, the commonest go first and only the rest are searched.


class StackedClassifier(Classifier):
    """Layers that each tell one class from those that remain, with their own features (Kwon 2020).

    A class's probability is that of passing every earlier layer and stopping at its own.

    Parameters:
        learner: Each layer's classifier. By default, a small LightGBM.
        selection: Chooses a layer's columns. By default, `lasso`.
        order: Of the classes. By default, the most accurate on inner folds.
        random_state: Seeds the inner folds and the default learner.
    Attributes:
        encoder_, order_: The table's encoding, and the order that is used.
        layers_: Each layer's columns and classifier.
    """

    def __init__(
        self,
        learner: Any = None,
        selection: Callable[..., np.ndarray] | None = None,
        order: Sequence[Any] | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.learner, self.selection, self.order = learner, selection, order
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._start_fit(X, y)
        if len(self.classes_) < 2:
            raise ValueError("A stack needs more than one class.")
        self.encoder_ = Encoder("range").fit(X)
        rows = self.encoder_.transform(X)
        given = [name for name in self.order or [] if name in self.classes_]
        self.order_ = given if len(given) == len(self.classes_) else self._best_order(rows, y)
        self.layers_ = []
        for depth, name in enumerate(self.order_[:-1]):
            left = np.isin(y, self.order_[depth:])
            columns = (self.selection or lasso)(rows[left], y[left] == name, self.random_state)
            self.layers_.append((columns, self._fit_layer(rows[left][:, columns], y[left] == name)))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        X = self._table(X)
        rows = self.encoder_.transform(X)
        stops = [layer.predict_proba(rows[:, columns])[:, 1] for columns, layer in self.layers_]
        return _chain(stops)[:, [self.order_.index(name) for name in self.classes_]]

    def _fit_layer(self, rows: np.ndarray, is_target: np.ndarray) -> Any:
        learner = small_lightgbm(self.random_state) if self.learner is None else clone(self.learner)
        if getattr(learner, "n_neighbors", 0) > len(rows):
            learner.set_params(n_neighbors=len(rows))
        return learner.fit(rows, is_target.astype(int))

    def _best_order(self, rows: np.ndarray, y: np.ndarray) -> list[Any]:
        by_size = pd.Series(y).value_counts().index.tolist()
        fixed, searched = by_size[:-MOST_SEARCHED], by_size[-MOST_SEARCHED:]
        rows, y = rows[np.isin(y, searched)], y[np.isin(y, searched)]
        folds = inner_folds(rows, y, random_state=self.random_state)
        y_true = np.concatenate([y[test] for _, test in folds])

        @cache  # 120 orders share 75 layers.
        def stops(name: Any, left: frozenset[Any]) -> np.ndarray:
            y_proba = []
            for train, test in folds:
                train = train[np.isin(y[train], list(left))]
                layer = self._fit_layer(rows[train], y[train] == name)
                y_proba.append(layer.predict_proba(rows[test])[:, 1])
            return np.concatenate(y_proba)

        def accuracy(order: tuple[Any, ...]) -> float:
            layers = [stops(name, frozenset(order[n:])) for n, name in enumerate(order[:-1])]
            return float(np.mean(np.array(order)[_chain(layers).argmax(axis=1)] == y_true))

        return [*fixed, *max(permutations(searched), key=accuracy)]


def lasso(X: np.ndarray, y: np.ndarray, random_state: int | None = 0) -> np.ndarray:
    """Return the columns that LASSO keeps in 3 of 10 folds, or all if there are none."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        inner = inner_folds(X, y, random_state=random_state)
        alpha = LassoCV(alphas=20, eps=0.02, cv=inner, tol=0.01).fit(X, y).alpha_
        folds = stratified_folds(np.arange(len(y)), y, 10, random_state)
        kept = [Lasso(alpha, tol=0.01).fit(X[train], y[train]).coef_ != 0 for train, _ in folds]
    stable = np.flatnonzero(np.mean(kept, axis=0) >= 0.3)
    return stable if len(stable) else np.arange(X.shape[1])


def _chain(stops: list[np.ndarray]) -> np.ndarray:
    ones = np.ones(len(stops[0]))
    reaches = np.cumprod([ones, *(1 - stop for stop in stops)], axis=0)
    return (reaches * [*stops, ones]).T
