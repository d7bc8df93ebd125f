from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from ml.tables import Encoder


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
        self.is_binary_ = np.array(
            [name not in self.encoder_.numbers_ or X[name].nunique() <= 2 for name in self.names_]
        )
        scores = self.encoder_.transform(X)[:, self.kept_]
        self.middles_ = (scores.min(axis=0) + scores.max(axis=0)) / 2
        return self

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        scores = self.encoder_.transform(X)[:, self.kept_]
        return np.where(self.is_binary_, scores > self.middles_, np.digitize(scores, (-1, 1)) / 2)
