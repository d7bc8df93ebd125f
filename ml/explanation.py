"""What a model relies on overall, and why it gave one answer.

Both work on groups of related features: changing one of several near-copies shows nothing.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ml.validation import interval

Groups = Mapping[str, Sequence[str]]
Predict = Callable[[pd.DataFrame], np.ndarray]

ROWS_PER_FOLD = 1500


class HeldOut(NamedTuple):
    """A model, and rows that it was not fitted on. With several classes, `y` is one-hot."""

    predict: Predict
    X: pd.DataFrame
    y: np.ndarray
    patients: np.ndarray


def permutation_importance(
    folds: Iterable[HeldOut], groups: Groups, rows_per_fold: int = ROWS_PER_FOLD
) -> list[dict[str, Any]]:
    """The rise in Brier score when a group is shuffled, with its interval, largest first."""
    random = np.random.default_rng(0)
    rises: dict[str, list[np.ndarray]] = {name: [] for name in groups}
    patients = []
    for predict, X, y, who in folds:
        rows = np.resize(random.permutation(len(X)), rows_per_fold)
        intact, donors = X.iloc[rows], X.iloc[random.permutation(rows)]
        loss = _brier(predict(intact), y[rows])
        patients.append(who[rows])
        for name, columns in groups.items():
            rises[name].append(_brier(predict(_with(intact, donors, columns)), y[rows]) - loss)

    def summary(name: str) -> dict[str, Any]:
        rise = np.concatenate(rises[name])
        bounds = interval(lambda rows: rise[rows].mean(), np.concatenate(patients))
        return {"group": name, "mean": float(rise.mean()), "interval": bounds}

    return sorted(map(summary, groups), key=lambda group: -group["mean"])


def contributions(
    predict: Predict, X: pd.DataFrame, typical: pd.Series, groups: Groups
) -> pd.DataFrame:
    """Each group's share of the way from a typical row's probability to each row's own.

    Groups are swapped in one by one, forwards and then backwards, and the steps averaged. That
    estimates Shapley values, and the shares add up exactly.
    """
    # For each step, which columns are the row's own by then.
    member = np.array([X.columns.isin(columns) for columns in groups.values()])
    swapped = np.vstack(
        [np.cumsum([np.zeros(X.shape[1]), *order], axis=0) > 0 for order in (member, member[::-1])]
    )
    steps = np.where(swapped[:, None], X.to_numpy(float), typical[X.columns].to_numpy(float))
    found = predict(pd.DataFrame(steps.reshape(-1, X.shape[1]), columns=X.columns))
    forwards, backwards = np.diff(found.reshape(2, -1, len(X)), axis=1)
    return pd.DataFrame((forwards + backwards[::-1]).T / 2, index=X.index, columns=list(groups))


def _brier(found: np.ndarray, y: np.ndarray) -> np.ndarray:
    errors = (found - y) ** 2
    return np.asarray(errors if errors.ndim == 1 else errors.sum(axis=1) / 2)


def _with(X: pd.DataFrame, source: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    return X.assign(**{column: source[column].to_numpy() for column in columns})
