"""Feature weights by simulated annealing, with a temperature that tunes itself."""

from math import exp
from typing import Any

import numpy as np
from sklearn.base import clone

from ml.evaluation.folds import duplicate_groups, inner_folds, stratified_folds

LEVELS = 64  # Weights on this grid keep the cached distances exact, however many steps are taken.
DROPPED_BELOW = 0.2  # A tree ignores any positive weight, so a low one must remove the feature.
MOST_ROWS = 600  # The fast search holds every pair of rows for every feature, so it takes a sample.
DRAWN_AT_ONCE = 50_000


class Errors:
    """Any classifier's cross-validated error, as one weight changes at a time."""

    def __init__(self, learner: Any, X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> None:
        self.learner, self.X, self.y, self.weights = clone(learner), X, y, weights
        self.folds = inner_folds(X, y)

    def propose(self, feature: int, weight: float) -> float:
        self._trial = self.weights.copy()
        self._trial[feature] = weight
        X, y = self.X * self._trial, self.y
        wrong = [self.learner.fit(X[a], y[a]).predict(X[b]) != y[b] for a, b in self.folds]
        return float(np.concatenate(wrong).mean())

    def accept(self) -> None:
        self.weights = self._trial


class NeighbourErrors:
    """The same for the nearest neighbour over ten folds, by changing one term of every distance."""

    def __init__(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> None:
        sample = np.sort(np.random.default_rng(0).permutation(len(y))[:MOST_ROWS])
        X, self.y, self.weights = X[sample].astype(np.float32), y[sample], weights.tolist()
        self.folds = stratified_folds(duplicate_groups(X), self.y, 10)
        self._terms = [(column[:, None] - column) ** 2 for column in X.T]
        self._distances = np.tensordot(weights**2, self._terms, 1).astype(np.float32)
        for _, test in self.folds:
            self._distances[np.ix_(test, test)] = np.inf
        self._trial = np.empty_like(self._distances)

    def propose(self, feature: int, weight: float) -> float:
        self._change, trial, y = (feature, weight), self._trial, self.y
        np.multiply(self._terms[feature], weight**2 - self.weights[feature] ** 2, trial)
        trial += self._distances
        return np.count_nonzero(y[trial.argmin(1)] != y) / len(y)

    def accept(self) -> None:
        self._distances, self._trial = self._trial, self._distances
        feature, self.weights[feature] = self._change


def draw_weights(random: np.random.Generator, count: int) -> np.ndarray:
    weights = random.integers(LEVELS + 1, size=count) / LEVELS
    return np.where(weights < DROPPED_BELOW, 0, weights)


def anneal(
    errors: Errors | NeighbourErrors, steps: int, random: np.random.Generator
) -> tuple[np.ndarray, float]:
    """Return the best weights seen, and their error. The search fitted that, so it flatters."""
    propose, accept, best = errors.propose, errors.accept, np.array(errors.weights)
    initial = lowest = propose(0, float(best[0]))
    for done in range(0, steps, DRAWN_AT_ONCE):
        count = min(DRAWN_AT_ONCE, steps - done)
        features, weights = random.integers(len(best), size=count), draw_weights(random, count)
        moves = zip(features.tolist(), weights.tolist(), random.random(count).tolist(), strict=True)
        for step, (feature, weight, luck) in enumerate(moves, done + 1):
            error = propose(feature, weight)
            # The paper's equation 3 is negative as printed, so this is its absolute value.
            temperature = (initial - lowest) / step
            if error <= lowest or (temperature and luck <= exp((lowest - error) / temperature)):
                accept()
                if error < lowest:
                    best, lowest = np.array(errors.weights), error
    return best, lowest
