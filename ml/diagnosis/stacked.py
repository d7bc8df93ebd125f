from collections.abc import Sequence
from functools import cache
from itertools import permutations
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from ml.cases import inner_folds
from ml.diagnosis.selection import SELECTIONS
from ml.learners import Classifier, small_lightgbm
from ml.tables import Encoder

MOST_SEARCHED = 5  # Classes. With more, the commonest go first and only the rest are searched.


class StackedClassifier(Classifier):
    """Kwon 2020: each layer tells one class from those that remain, with features of its own.

    A class's probability is that of passing every earlier layer and stopping at its own. Without
    an `order`, every order is tried and the most accurate on inner folds is kept.
    """

    def __init__(
        self, learner: Any = None, selection: str = "lasso", order: Sequence[Any] | None = None
    ) -> None:
        self.learner = learner
        self.selection = selection
        self.order = order

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        self.classes_, self.encoder_ = np.unique(y), Encoder("range").fit(X)
        rows = self.encoder_.transform(X)
        given = [name for name in self.order or [] if name in self.classes_]
        self.order_ = given if len(given) == len(self.classes_) else self._best_order(rows, y)
        self.layers_ = []
        for depth, name in enumerate(self.order_[:-1]):
            left = np.isin(y, self.order_[depth:])
            is_target = (y[left] == name).astype(int)
            columns = SELECTIONS[self.selection](rows[left], is_target)
            self.layers_.append((columns, self._fit_layer(rows[left][:, columns], is_target)))
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        rows = self.encoder_.transform(X)
        stops = [layer.predict_proba(rows[:, columns])[:, 1] for columns, layer in self.layers_]
        return _chain(stops)[:, [self.order_.index(name) for name in self.classes_]]

    def _fit_layer(self, rows: np.ndarray, y: np.ndarray) -> Any:
        learner = small_lightgbm() if self.learner is None else clone(self.learner)
        if learner.get_params().get("n_neighbors", 0) > len(y):
            learner.set_params(n_neighbors=len(y))
        return learner.fit(rows, y)

    def _best_order(self, rows: np.ndarray, y: np.ndarray) -> list[Any]:
        by_size = pd.Series(y).value_counts().index.tolist()
        fixed, searched = by_size[:-MOST_SEARCHED], by_size[-MOST_SEARCHED:]
        rows, y = rows[np.isin(y, searched)], y[np.isin(y, searched)]
        folds = inner_folds(rows, y)
        truth = np.concatenate([y[test] for _, test in folds])

        @cache  # 120 orders share 75 layers.
        def stops(name: Any, left: frozenset[Any]) -> np.ndarray:
            found = []
            for train, test in folds:
                train = train[np.isin(y[train], list(left))]
                found.append(
                    self._fit_layer(rows[train], (y[train] == name).astype(int)).predict_proba(
                        rows[test]
                    )[:, 1]
                )
            return np.concatenate(found)

        def accuracy(order: tuple[Any, ...]) -> float:
            layers = [
                stops(name, frozenset(order[depth:])) for depth, name in enumerate(order[:-1])
            ]
            return float(np.mean(np.array(order)[_chain(layers).argmax(axis=1)] == truth))

        return [*fixed, *max(permutations(searched), key=accuracy)]


def _chain(stops: list[np.ndarray]) -> np.ndarray:
    ones = np.ones(len(stops[0]))
    reaches = np.cumprod([ones, *(1 - stop for stop in stops)], axis=0)
    return np.asarray((reaches * [*stops, ones]).T)
