"""Two clusters, each standing for the outcomes of its members."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin
from sklearn.mixture import GaussianMixture

from ml.base import Classifier


class FarthestFirst(BaseEstimator):
    """The centres are the first row, and the row farthest from it."""

    def fit(self, X: np.ndarray) -> Self:
        self.centres_ = X[[0, ((X - X[0]) ** 2).sum(axis=1).argmax()]]
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return pairwise_distances_argmin(X, self.centres_)


class SupervisedClusters(Classifier):
    def __init__(self, clusterer: Any) -> None:
        self.clusterer = clusterer

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_, labels = np.unique(y, return_inverse=True)
        # Identical rows cannot be split in two.
        clusterer = clone(self.clusterer) if np.ptp(X, axis=0).any() else FarthestFirst()
        self.clusterer_ = clusterer.fit(X)
        counts = np.ones((2, len(self.classes_)))
        np.add.at(counts, (self.clusterer_.predict(X), labels), 1)
        self.shares_ = counts / counts.sum(axis=1, keepdims=True)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.shares_[self.clusterer_.predict(X)]


class ClusterVote(Classifier):
    """The majority of the three. Their median probability always sides with it."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        self.voters_ = [clone(voter).fit(X, y) for voter in VOTERS.values()]
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return np.median([voter.predict_proba(X) for voter in self.voters_], axis=0)


VOTERS = {
    "k-means": SupervisedClusters(KMeans(2, random_state=1)),
    "em": SupervisedClusters(
        GaussianMixture(2, covariance_type="diag", reg_covar=0.01, random_state=1)
    ),
    "farthest-first": SupervisedClusters(FarthestFirst()),
}
CLUSTERINGS = VOTERS | {"cluster-vote": ClusterVote()}
