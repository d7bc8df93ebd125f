"""Any table of numbers, categories and gaps, as the matrix that a learner takes."""

from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn.base import TransformerMixin

from ml.base import TableEstimator

MAX_CATEGORIES = 30
MAX_STEPS = 10


def numeric_columns(X: pd.DataFrame) -> list[Any]:
    return [name for name, dtype in X.dtypes.items() if is_numeric_dtype(dtype)]


class Encoder(TransformerMixin, TableEstimator):
    """Scales numbers and encodes categories. Gaps, and rare or unseen categories, take the mean.

    Parameters:
        scale: "standard", or "range" for −1 to 1.
        steps: Adds an "above this level" column for each level of a short scale, so that a linear
            model need not treat the levels as evenly spaced.
        one_hot: Without it, a category is one numbered column.
    Attributes:
        numbers_, levels_, categories_: The table's columns of each kind, with their values.
        fill_, centre_, width_: The mean and the scaling of each column of the matrix.
    """

    def __init__(self, scale: str = "standard", steps: bool = False, one_hot: bool = True) -> None:
        self.scale, self.steps, self.one_hot = scale, steps, one_hot

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._table(X, reset=True)
        self.numbers_ = numeric_columns(X)
        self.categories_ = {
            name: sorted(X[name].value_counts().index[:MAX_CATEGORIES])
            for name in X.columns.difference(self.numbers_, sort=False)
        }
        self.levels_ = {}
        for name, values in zip(self.numbers_, self._numbers(X).T, strict=True):
            if self.steps and 2 < len(levels := np.unique(values[~np.isnan(values)])) <= MAX_STEPS:
                self.levels_[name] = levels[:-1]

        raw = pd.DataFrame(self._raw(X))
        self.fill_ = raw.mean().fillna(0).to_numpy()
        if self.scale == "standard":
            centre, width = raw.mean(), raw.std(ddof=0)
        else:
            centre, width = (raw.max() + raw.min()) / 2, (raw.max() - raw.min()) / 2
        self.centre_, self.width_ = centre.fillna(0).to_numpy(), np.where(width > 1e-9, width, 1)
        return self

    def transform(self, X: Any) -> np.ndarray:
        raw = self._raw(self._table(X))
        return (np.where(np.isnan(raw), self.fill_, raw) - self.centre_) / self.width_

    def _numbers(self, X: pd.DataFrame) -> np.ndarray:
        return X[self.numbers_].to_numpy(float, na_value=np.nan)

    def _raw(self, X: pd.DataFrame) -> np.ndarray:
        columns = [numbers := self._numbers(X)]
        for name, levels in self.levels_.items():
            values = numbers[:, [self.numbers_.index(name)]]
            columns.append(np.where(np.isnan(values), np.nan, values > levels))
        for name, categories in self.categories_.items():
            codes = pd.Index(categories).get_indexer(X[name])[:, None]
            encoded = codes == np.arange(len(categories)) if self.one_hot else codes
            columns.append(np.where(codes < 0, np.nan, encoded))
        return np.hstack(columns)
