"""The paper's pipeline, and every method by its name in `study response`."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from ml.base import Classifier
from ml.papers.response import annealing
from ml.papers.response.classifiers import CLASSIFIERS
from ml.papers.response.clustering import CLUSTERINGS
from ml.papers.response.selection import SELECTIONS
from ml.response.best import BestResponseClassifier
from ml.tables import Encoder

LEARNERS = CLASSIFIERS | CLUSTERINGS
SEARCHES = (*SELECTIONS, "sa")
NEIGHBOUR_STEPS = 20_000
OTHER_STEPS = 30  # Each refits the learner three times.


class Categories(TransformerMixin, BaseEstimator):
    """Cuts numbers into 0, ½ and 1, at the mean ± one standard deviation.

    A column with two values becomes 0 or 1. A gap takes the middle, or the commoner value.
    """

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self.encoder_ = Encoder().fit(X)
        categories = [name for name, values in self.encoder_.categories_.items() for _ in values]
        sources = pd.Series([*self.encoder_.numbers_, *categories])
        # The second of two categories repeats the first, and would be drawn twice as often.
        self.kept_ = ~(sources.duplicated() & (sources.map(sources.value_counts()) == 2)).to_numpy()
        self.names_ = sources[self.kept_].tolist()
        is_category = ~np.isin(self.names_, self.encoder_.numbers_)
        self.is_binary_ = is_category | (X.nunique()[self.names_].to_numpy() <= 2)
        scores = self.encoder_.transform(X)[:, self.kept_]
        self.middles_ = (scores.min(axis=0) + scores.max(axis=0)) / 2
        return self

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        scores = self.encoder_.transform(X)[:, self.kept_]
        return np.where(self.is_binary_, scores > self.middles_, np.digitize(scores, (-1, 1)) / 2)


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
        self.categories_, learner = Categories().fit(X), clone(LEARNERS[self.learner])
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
        errors = annealing.Errors(LEARNERS[self.learner], X, y, weights)
        return annealing.anneal(errors, steps, random)


METHODS: dict[str, Any] = {  # Unfitted. Clone them.
    "best": BestResponseClassifier(),
    "baseline": DummyClassifier(),
    "logistic": make_pipeline(Encoder(), LogisticRegression(C=0.1, max_iter=2000)),
    **{name: PaperClassifier(name) for name in LEARNERS},
    **{f"{name}+{how}": PaperClassifier(name, how) for name in LEARNERS for how in SEARCHES},
}
