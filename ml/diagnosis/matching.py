"""Case-based reasoning: weighted nearest neighbours, with genetic weights."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from ml.base import Classifier
from ml.evaluation.folds import duplicate_groups
from ml.tables import numeric_columns

K_CHOICES = range(1, 52, 2)
POPULATION = 32
BATCH = 100  # Rows compared at once, which then fit in the processor's cache.
MOST_CASES_WEIGHED = 700  # The search holds every pair of cases in memory, so it takes a sample.


class CaseMatcher(Classifier):
    """Votes among the most similar cases. Similarity is a weighted mean over shared features.

    A number's is 1 minus the gap as a share of its range, and a category's is 1 or 0.

    Parameters:
        k: How many cases vote. With None, it is chosen from 1 to 51.
        generations: Of the genetic search for weights. With 0, all weights are equal.
        random_state: Seeds the search, and its sample of cases.
    Attributes:
        columns_, spans_, categories_: The features, each number's range, and each category's values.
        cases_, labels_: The stored cases, and their classes.
        weights_, k_: What the search chose.
    """

    def __init__(self, k: int | None = 3, generations: int = 40, random_state: int | None = 0):
        self.k, self.generations, self.random_state = k, generations, random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._start_fit(X, y)
        self.labels_, self.columns_ = np.searchsorted(self.classes_, y), list(X)
        self.spans_ = {n: float(X[n].max() - X[n].min()) or 1 for n in numeric_columns(X)}
        self.categories_ = {n: sorted(X[n].dropna().unique()) for n in X if n not in self.spans_}
        self.cases_ = self._encode(X)
        self.weights_, self.k_ = np.ones(len(self.columns_), np.float32), self.k or 3
        if self.generations or not self.k:
            seed, groups = self.random_state, duplicate_groups(X)
            sample = np.random.default_rng(seed).permutation(len(y))[:MOST_CASES_WEIGHED]
            fitness = LeaveOneOut(self.cases_[:, sample], self.labels_[sample], groups[sample])
            self.weights_ = evolve(partial(fitness, k=self.k_), X.shape[1], self.generations, seed)
            self.k_ = self.k or max(K_CHOICES, key=lambda k: fitness(self.weights_[None], k)[0])
        return self

    def similarities(self, X: pd.DataFrame) -> np.ndarray:
        """Return each row's similarity to each stored case, from 0 to 1."""
        asked = self._encode(self._table(X))
        batches = np.array_split(asked, asked.shape[1] // BATCH + 1, axis=1)
        return np.vstack([self._similarities(batch) for batch in batches])

    def nearest(self, similarities: np.ndarray) -> np.ndarray:
        """Find the `k` most similar cases for each row, closest first."""
        k = min(self.k_, similarities.shape[1])
        top = np.argpartition(-similarities, k - 1, axis=1)[:, :k]
        return np.take_along_axis(top, np.argsort(-np.take_along_axis(similarities, top, 1), 1), 1)

    def predict_proba(self, X: Any) -> np.ndarray:
        nearest = self.nearest(similarities := self.similarities(X))
        # Similarities only break ties.
        weights = np.take_along_axis(similarities, nearest, 1).astype(float) + 1e-9
        is_class = self.labels_[nearest][..., None] == np.arange(len(self.classes_))
        votes = (is_class * weights[..., None]).sum(axis=1)
        return votes / votes.sum(axis=1, keepdims=True)

    def _similarities(self, asked: np.ndarray) -> np.ndarray:
        total, shared = np.zeros((2, asked.shape[1], self.cases_.shape[1]), np.float32)
        for weight, answers, stored in zip(self.weights_, asked, self.cases_, strict=True):
            values, which = np.unique(answers, return_inverse=True)  # Most questions have few.
            alike, known = _compare(values[:, None], stored)
            total += (weight * alike)[which]
            shared += (weight * known)[which]
        return total / np.maximum(shared, 1e-9)

    def _encode(self, X: pd.DataFrame) -> np.ndarray:
        """Make a row for each feature, scaled so that a gap of 1 or more is no likeness at all."""

        def column(name: Any) -> np.ndarray:
            if name in self.spans_:
                return X[name].to_numpy(float, na_value=np.nan) / self.spans_[name]
            codes = pd.Index(self.categories_[name]).get_indexer(X[name])
            return np.where(X[name].isna(), np.nan, codes)

        return np.array([column(name) for name in self.columns_], np.float32)


def _compare(asked: np.ndarray, stored: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    alike = 1 - np.abs(asked - stored)
    return np.fmax(alike, 0), ~np.isnan(alike)


class LeaveOneOut:
    """Scores many sets of weights at once, as one matrix product over every pair of cases."""

    def __init__(self, cases: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> None:
        self.alike, self.known = np.empty((2, len(cases), len(labels) ** 2), np.float32)
        for n, feature in enumerate(cases):
            self.alike[n], self.known[n] = map(np.ravel, _compare(feature[:, None], feature))
        self.has_gaps, self.labels = np.isnan(cases).any(), labels
        self.twins = np.flatnonzero(groups[:, None] == groups)

    def __call__(self, population: np.ndarray, k: int) -> np.ndarray:
        """Return the share of each case's `k` nearest others that have its class, plus the accuracy."""
        similarities = population @ self.alike
        if self.has_gaps:
            similarities /= np.maximum(population @ self.known, 1e-9)
        similarities[:, self.twins] = -1
        k = min(k, len(self.labels))
        agree = np.zeros((len(population), len(self.labels)))
        for counts, by_pair in zip(agree, similarities, strict=True):
            square = by_pair.reshape(len(counts), -1)
            for _ in range(k):  # For a small k, this is several times faster than partitioning.
                nearest = square.argmax(axis=1)
                counts += self.labels[nearest] == self.labels
                square[np.arange(len(square)), nearest] = -2
        return (agree / k + (agree > k / 2)).mean(axis=1)


def evolve(fitness: Callable, size: int, generations: int, seed: int | None) -> np.ndarray:
    """Search from equal weights, by tournaments, uniform crossover, mutation and elitism."""
    random = np.random.default_rng(seed)
    best = np.ones(size, np.float32)
    population: Any = random.random((POPULATION, size), np.float32)
    for _ in range(generations):
        population[0] = best
        scores = fitness(population)
        best = population[scores.argmax()].copy()
        rivals = random.integers(POPULATION, size=(2, POPULATION, 3))
        winners = np.take_along_axis(rivals, scores[rivals].argmax(2)[..., None], 2)[..., 0]
        shape = population.shape
        population = np.where(random.random(shape) < 0.5, *population[winners])
        mutations = (random.random(shape) < 0.1) * random.normal(0, 0.3, shape)
        population = np.clip(population + mutations, 0.001, 1).astype(np.float32)
    return best
