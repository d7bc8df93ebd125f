from typing import Self

import numpy as np
import pandas as pd

from ml.base import Classifier
from ml.papers.response import annealing
from ml.papers.response.categories import Categories
from ml.papers.response.classifiers import CLASSIFIERS
from ml.papers.response.clustering import CLUSTERINGS
from ml.papers.response.selection import SELECTIONS

LEARNERS = CLASSIFIERS | CLUSTERINGS
SEARCHES = (*SELECTIONS, "sa")
NEIGHBOUR_STEPS = 20_000
OTHER_STEPS = 30  # Each refits the learner three times.


class PaperClassifier(Classifier):
    """Parrales Bravo 2019: categories, then a selection or annealed weights, then a learner.

    `tuned_accuracy_` is what the paper reports: a score on the rows that the search saw.
    """

    def __init__(
        self, learner: str, search: str = "", steps: int | None = None, random_state: int = 0
    ) -> None:
        self.learner, self.search = learner, search
        self.steps, self.random_state = steps, random_state

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        self.classes_, labels = np.unique(y, return_inverse=True)
        self.categories_, learner = Categories().fit(X), LEARNERS[self.learner]()
        rows = self.categories_.transform(X)
        self.weights_, self.tuned_accuracy_ = np.ones(rows.shape[1]), None
        if self.search:
            self.weights_, error = self._search(rows, labels)
            self.tuned_accuracy_ = 1 - error
        self.model_ = learner.fit(rows * self.weights_, labels)
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return self.model_.predict_proba(self.categories_.transform(X) * self.weights_)

    def _search(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
        random, is_neighbour = np.random.default_rng(self.random_state), self.learner == "ibk"
        if self.search == "sa":
            weights = annealing.draw_weights(random, X.shape[1])
            steps = self.steps or (NEIGHBOUR_STEPS if is_neighbour else OTHER_STEPS)
        else:
            weights, steps = np.isin(range(X.shape[1]), SELECTIONS[self.search](X, y)) * 1.0, 0
        if is_neighbour:
            return annealing.anneal(annealing.NeighbourErrors(X, y, weights), steps, random)
        errors = annealing.Errors(LEARNERS[self.learner](), X, y, weights)
        return annealing.anneal(errors, steps, random)
