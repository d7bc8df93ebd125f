"""The paper's fifteen Weka classifiers, as their nearest equivalents. Outcomes are 0 and 1."""

import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from ml.base import Classifier
from ml.evaluation.folds import inner_folds
from ml.evaluation.validation import proba_of
from ml.learners import NaiveBayes, OneAgainstRestSVM


def _tree(**options: Any) -> DecisionTreeClassifier:
    return DecisionTreeClassifier(criterion="entropy", random_state=1, **options)


def c45() -> DecisionTreeClassifier:
    return _tree(min_samples_leaf=2, ccp_alpha=0.02)


def random_tree() -> DecisionTreeClassifier:
    return _tree(max_features="log2")


class ModelTree(Classifier):
    """A small tree with a model in each leaf: LMT with logistic regression, NBTree with naive Bayes."""

    def __init__(self, leaf: Any) -> None:
        self.leaf = leaf

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_, self.tree_ = np.unique(y), _tree(max_depth=2, min_samples_leaf=15).fit(X, y)
        leaves, self.models_ = self.tree_.apply(X), {}
        for leaf in np.unique(leaves):
            rows = leaves == leaf
            model = clone(self.leaf) if len(set(y[rows])) > 1 else DummyClassifier()
            self.models_[leaf] = model.fit(X[rows], y[rows])
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        leaves, found = self.tree_.apply(X), np.zeros((len(X), len(self.classes_)))
        for leaf in np.unique(leaves):
            rows = leaves == leaf
            found[rows] = proba_of(self.models_[leaf], X[rows], self.classes_)
        return found


class ReducedErrorTree(Classifier):
    """Grown on two thirds of the rows, and pruned to what does best on the other third."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        grow, prune = inner_folds(X, y)[0]
        trees = (
            _tree(min_samples_leaf=2, ccp_alpha=alpha).fit(X[grow], y[grow])
            for alpha in (1, 0.1, 0.05, 0.02, 0.01, 0)
        )
        self.tree_ = max(trees, key=lambda tree: (tree.predict(X[prune]) == y[prune]).sum())
        self.classes_ = self.tree_.classes_
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.tree_.predict_proba(X)


class Ripper(Classifier):
    """A row's probability is the share of responders among rows that the rules treat alike."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        from wittgenstein import RIPPER

        self.classes_, self.rules_ = np.unique(y), RIPPER(random_state=1)
        with warnings.catch_warnings(action="ignore"):  # It warns whenever it finds no rule.
            self.rules_.fit(X.astype(str).astype(object), y, pos_class=1)
        covered = self._covers(X)
        self.shares_ = np.array(
            [(y[covered == n].sum() + 1) / ((covered == n).sum() + 2) for n in (0, 1)]
        )
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        shares = self.shares_[self._covers(X)]
        return np.column_stack([1 - shares, shares])

    def _covers(self, X: np.ndarray) -> np.ndarray:
        with warnings.catch_warnings(action="ignore"):
            return np.array(self.rules_.predict(X.astype(str).astype(object)), int)


CLASSIFIERS: dict[str, Callable[[], Any]] = {
    "naive-bayes": NaiveBayes,
    "ibk": lambda: KNeighborsClassifier(2, weights="distance"),  # The nearer of two wins a tie.
    "ripper": Ripper,
    "c45": c45,
    "weka-logistic": lambda: LogisticRegression(C=1e8, max_iter=5000),
    "adaboost": lambda: AdaBoostClassifier(n_estimators=10, random_state=1),
    "bagged-random-tree": lambda: BaggingClassifier(random_tree(), random_state=1),
    "bagged-c45": lambda: BaggingClassifier(c45(), random_state=1),
    "lmt": lambda: ModelTree(LogisticRegression()),
    "nbtree": lambda: ModelTree(NaiveBayes()),
    "random-forest": lambda: RandomForestClassifier(100, max_features="log2", random_state=1),
    "random-tree": random_tree,
    "reptree": ReducedErrorTree,
    "stump": lambda: _tree(max_depth=1),
    "svm": lambda: OneAgainstRestSVM(C=1),
}
