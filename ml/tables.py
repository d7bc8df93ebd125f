"""Any table of numbers, categories and gaps, as the matrix that a learner takes."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

MAX_CATEGORIES = 30
MAX_STEPS = 10


def is_numeric(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column)


class Encoder(TransformerMixin, BaseEstimator):
    """Numbers are scaled, with gaps at the mean. A category that is rare or unseen is no category.

    `scale` is "standard", or "range" for −1 to 1. `steps` adds an "above this level" column for each
    level of a short scale, so that a linear model need not treat its levels as evenly spaced.
    Without `one_hot`, a category is one numbered column.
    """

    def __init__(self, scale: str = "standard", steps: bool = False, one_hot: bool = True) -> None:
        self.scale = scale
        self.steps = steps
        self.one_hot = one_hot

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self.numbers_ = [name for name in X if is_numeric(X[name])]
        self.categories_ = {
            name: sorted(X[name].value_counts().index[:MAX_CATEGORIES])
            for name in X
            if name not in self.numbers_
        }
        levels = {name: np.unique(X[name].dropna()) for name in self.numbers_ if self.steps}
        self.levels_ = {
            name: found[:-1] for name, found in levels.items() if 2 < len(found) <= MAX_STEPS
        }

        raw = pd.DataFrame(self._raw(X))
        self.fill_ = raw.mean().fillna(0).to_numpy()
        centre, width = (
            (raw.mean(), raw.std(ddof=0))
            if self.scale == "standard"
            else ((raw.max() + raw.min()) / 2, (raw.max() - raw.min()) / 2)
        )
        self.centre_, self.width_ = (
            centre.fillna(0).to_numpy(),
            width.where(width > 1e-9, 1).to_numpy(),
        )
        return self

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        raw = self._raw(X)
        return np.asarray((np.where(np.isnan(raw), self.fill_, raw) - self.centre_) / self.width_)

    def sources(self) -> list[Any]:
        """The table's column that each column of the matrix comes from."""
        counts = {
            name: len(found) if self.one_hot else 1 for name, found in self.categories_.items()
        }
        steps = [name for name, levels in self.levels_.items() for _ in levels]
        return [
            *self.numbers_,
            *steps,
            *(name for name, count in counts.items() for _ in range(count)),
        ]

    def _raw(self, X: pd.DataFrame) -> np.ndarray:
        columns = [numbers := X[self.numbers_].to_numpy(float, na_value=np.nan)]
        for name, levels in self.levels_.items():
            values = numbers[:, [self.numbers_.index(name)]]
            columns.append(np.where(np.isnan(values), np.nan, values > levels))
        for name, categories in self.categories_.items():
            codes = pd.Index(categories).get_indexer(X[name])[:, None]
            columns.append(
                np.where(
                    codes < 0,
                    np.nan,
                    codes == np.arange(len(categories)) if self.one_hot else codes,
                )
            )
        return np.hstack(columns)
