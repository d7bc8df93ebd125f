"""The paper's four feature selections. Each takes categories, and returns column numbers."""

from collections.abc import Callable

import numpy as np
from scipy.special import entr
from sklearn.base import clone

from ml.evaluation.folds import Split, inner_folds
from ml.papers.response.classifiers import C45

STALE_STEPS = 5
MOST_FEATURES = 12
RANKED = 6

Subset = tuple[int, ...]


def best_first(merit: Callable[[Subset], float], count: int) -> list[int]:
    """Extend the best subset not yet extended, until five in a row bring no gain."""
    waiting: dict[Subset, float] = {(): -np.inf}
    seen, best, best_merit, stale = set(), (0,), -np.inf, 0
    while waiting and stale < STALE_STEPS:
        subset = max(waiting, key=waiting.__getitem__)
        del waiting[subset]
        stale += 1
        for column in range(count if len(subset) < MOST_FEATURES else 0):
            if (larger := tuple(sorted({*subset, column}))) not in seen:
                seen.add(larger)
                waiting[larger] = merit(larger)
                if waiting[larger] > best_merit + 1e-5:
                    best, best_merit, stale = larger, waiting[larger], 0  # type: ignore[assignment]
    return list(best)


def cfs(X: np.ndarray, y: np.ndarray) -> list[int]:
    """Choose features that go with the outcome and not with each other, by symmetric uncertainty."""
    joint = _joint_shares(X, y)
    pairs = entr(joint).sum(axis=(2, 3))
    sums = np.diag(pairs)[:, None] + np.diag(pairs)
    links = 2 * (sums - pairs) / np.maximum(sums, 1e-12)
    np.fill_diagonal(links, 1)
    return best_first(
        lambda kept: float(links[-1, kept].sum() / links[np.ix_(kept, kept)].sum() ** 0.5),
        X.shape[1],
    )


def chi_squared(X: np.ndarray, y: np.ndarray) -> list[int]:
    observed = _joint_shares(X, y)[-1, :-1]
    expected = observed.sum(axis=1, keepdims=True) * observed.sum(axis=2, keepdims=True)
    statistics = ((observed - expected) ** 2 / np.maximum(expected, 1e-12)).sum(axis=(1, 2))
    return sorted(np.argsort(-statistics, kind="stable")[:RANKED].tolist())


def wrapper(X: np.ndarray, y: np.ndarray) -> list[int]:
    return _by_tree(X, y, inner_folds(X, y))


def classifier_subset(X: np.ndarray, y: np.ndarray) -> list[int]:
    everyone = np.arange(len(y))
    return _by_tree(X, y, [(everyone, everyone)])


def _by_tree(X: np.ndarray, y: np.ndarray, folds: list[Split]) -> list[int]:
    tree = clone(C45)

    def accuracy(kept: Subset) -> float:
        part = X[:, kept]
        right = [tree.fit(part[a], y[a]).predict(part[b]) == y[b] for a, b in folds]
        return float(np.concatenate(right).mean())

    return best_first(accuracy, X.shape[1])


def _joint_shares(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Cross-tabulate each pair of columns. The outcome is the last column."""
    levels = (np.column_stack([X, y])[:, :, None] == (0, 0.5, 1)).astype(float)
    return np.einsum("nia,njb->ijab", levels, levels, optimize=True) / len(y)


SELECTIONS = {"cfs": cfs, "wrapper": wrapper, "chi2": chi_squared, "subset": classifier_subset}
