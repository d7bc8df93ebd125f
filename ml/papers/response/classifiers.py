"""The paper's fifteen Weka classifiers, as their nearest equivalents. Outcomes are 0 and 1."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from ml.base import Classifier, both_classes
from ml.evaluation.folds import inner_folds
from ml.evaluation.validation import proba_of
from ml.learners import NaiveBayes, OneAgainstRestSVM


def _tree(**options: Any) -> DecisionTreeClassifier:
    return DecisionTreeClassifier(criterion="entropy", random_state=1, **options)


C45, RANDOM_TREE = _tree(min_samples_leaf=2, ccp_alpha=0.02), _tree(max_features="log2")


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
        alphas = (1, 0.1, 0.05, 0.02, 0.01, 0)
        trees = (_tree(min_samples_leaf=2, ccp_alpha=a).fit(X[grow], y[grow]) for a in alphas)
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
        self.shares_ = (np.bincount(covered, y, 2) + 1) / (np.bincount(covered, minlength=2) + 2)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return both_classes(self.shares_[self._covers(X)])

    def _covers(self, X: np.ndarray) -> np.ndarray:
        with warnings.catch_warnings(action="ignore"):
            return np.array(self.rules_.predict(X.astype(str).astype(object)), int)


CLASSIFIERS: dict[str, Any] = {  # Unfitted. Clone them.
    "naive-bayes": NaiveBayes(),
    "ibk": KNeighborsClassifier(2, weights="distance"),  # The nearer of two wins a tie.
    "ripper": Ripper(),
    "c45": C45,
    "weka-logistic": LogisticRegression(C=1e8, max_iter=5000),
    "adaboost": AdaBoostClassifier(n_estimators=10, random_state=1),
    "bagged-random-tree": BaggingClassifier(RANDOM_TREE, random_state=1),
    "bagged-c45": BaggingClassifier(C45, random_state=1),
    "lmt": ModelTree(LogisticRegression()),
    "nbtree": ModelTree(NaiveBayes()),
    "random-forest": RandomForestClassifier(100, max_features="log2", random_state=1),
    "random-tree": RANDOM_TREE,
    "reptree": ReducedErrorTree(),
    "stump": _tree(max_depth=1),
    "svm": OneAgainstRestSVM(C=1),
}
