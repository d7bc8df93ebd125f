"""Splits into training and held-out rows that keep each patient, or each duplicate, together."""

from typing import Any

import numpy as np
import pandas as pd

N_SPLITS = 5

Split = tuple[np.ndarray, np.ndarray]


def patient_folds(
    patients: np.ndarray, n_splits: int = N_SPLITS, random_state: int | None = None
) -> list[Split]:
    """Deal patients into folds: in order, or at random if there is a `random_state`."""
    people, person = np.unique(patients, return_inverse=True)
    turn = np.arange(len(people))
    if random_state is not None:
        np.random.default_rng(random_state).shuffle(turn)
    return _splits(turn[person] % n_splits)


def stratified_folds(
    groups: np.ndarray, y: np.ndarray, n_splits: int = N_SPLITS, random_state: int | None = 0
) -> list[Split]:
    """Deal groups of rows into folds, each with its share of every class."""
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    shuffled = np.random.default_rng(random_state).permutation(len(first))
    turn = np.argsort(shuffled[np.argsort(y[first][shuffled], kind="stable")])
    return _splits(turn[group] % n_splits)


def inner_folds(
    X: Any, y: np.ndarray, n_splits: int = 3, random_state: int | None = 0
) -> list[Split]:
    """Return folds for tuning. With a class too rare to hold out, every row is on both sides."""
    folds = stratified_folds(duplicate_groups(X), y, n_splits, random_state)
    if all(set(y[train]) == set(y) for train, _ in folds):
        return folds
    return [(np.arange(len(y)), np.arange(len(y)))]


def duplicate_groups(X: Any) -> np.ndarray:
    """Number the rows, giving identical ones the same number."""
    return pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(X), index=False))[0]


def _splits(fold: np.ndarray) -> list[Split]:
    return [(np.flatnonzero(fold != n), np.flatnonzero(fold == n)) for n in np.unique(fold)]
