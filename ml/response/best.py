from typing import Any, Self

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from ml.base import BinaryClassifier
from ml.learners import NaiveBayes, select_members
from ml.tables import Encoder

FURTHEST = 3  # Standard deviations. Blood values and percentage changes have long tails.


class BestResponseClassifier(BinaryClassifier):
    """The candidate, or the average of two or three, with the best Brier score on inner folds.

    Parameters:
        random_state: Seeds the inner folds, the lasso and the forest.
    Attributes:
        encoder_, members_: The table's encoding, and the chosen candidates by name.
        tuned_accuracy_: Their accuracy on the inner folds that chose them, which flatters.
    """

    def __init__(self, random_state: int | None = 0) -> None:
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._start_fit(X, y)
        self.encoder_ = Encoder().fit(X)
        self.members_, self.tuned_accuracy_ = select_members(
            candidates(self.random_state), self.standardise(X), y, random_state=self.random_state
        )
        return self

    def standardise(self, X: Any) -> np.ndarray:
        X = self._table(X)
        return self.encoder_.transform(X).clip(-FURTHEST, FURTHEST)

    def predict_proba(self, X: Any) -> np.ndarray:
        rows = self.standardise(X)
        return np.mean([model.predict_proba(rows) for model in self.members_.values()], axis=0)


def candidates(seed: int | None) -> dict[str, Any]:
    lasso = {"l1_ratio": 1, "solver": "liblinear", "intercept_scaling": 10, "random_state": seed}
    return {
        **{f"ridge, C={C}": LogisticRegression(C=C) for C in (0.003, 0.03, 0.3)},
        **{f"lasso, C={C}": LogisticRegression(C=C, **lasso) for C in (0.04, 0.1, 0.3)},
        "naive Bayes": NaiveBayes(),
        "random forest": RandomForestClassifier(30, min_samples_leaf=5, random_state=seed),
    }
