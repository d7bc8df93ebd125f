from collections.abc import Mapping, Sequence
from typing import Any, Self, TypedDict

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from ml.base import BinaryClassifier, both_classes
from ml.evaluation.importance import contributions, permutation_importance
from ml.evaluation.metrics import log_odds
from ml.evaluation.validation import CrossValidation, cross_validate

SIMILAR = 15
REASONS = 4
LEAST_REASON = 0.01
LEAST_IMPORTANCE = 0.02  # Below this share of the PFI, a feature's effect is noise.


class ResponsePrediction(TypedDict):
    chance: float  # The probability of a response.
    interval: list[float]
    reasons: list[tuple[str, float]]  # Features, and their effects.
    similar: dict[str, int]  # How many similar `patients` there are, and how many `responded`.


class ResponsePredictor(BinaryClassifier):
    """Calibrates a response model on held-out patients, and explains its predictions.

    A probability and its 95% interval are the response rate of held-out patients with the same
    score, read from a logistic curve through them. Every feature must be a number.

    Parameters:
        model: A `BestResponseClassifier`.
        random_state: Seeds the folds, if `fit` is given no `held_out`.
    Attributes:
        model_, curve_, covariance_: The fitted model, and the calibration curve with its covariance.
        columns_, lowest_, highest_: The features, and the range in which each is believed.
        importance_, weights_: Their permutation importance: ranked, and in the order of `columns_`.
        rows_, outcomes_, people_: The training cycles, for finding similar patients.
    """

    def __init__(self, model: Any, random_state: int | None = 0) -> None:
        self.model, self.random_state = model, random_state

    def fit(
        self, X: Any, y: Any, *, groups: Any = None, held_out: CrossValidation | None = None
    ) -> Self:
        """Fit to cycles. `groups` are their patients; `held_out` saves validating `model` again."""
        X, y = self._start_fit(X, y)
        groups = np.arange(len(y)) if groups is None else np.asarray(groups)
        self.model_ = clone(self.model).fit(X, y)
        self.columns_, self.people_ = X.columns.tolist(), groups.tolist()
        self.rows_, self.outcomes_ = self.model_.standardise(X), y == self.classes_[1]
        margin = (X.max() - X.min()) / 2
        self.lowest_, self.highest_ = (X.min() - margin).to_numpy(), (X.max() + margin).to_numpy()

        if held_out is None:
            held_out = cross_validate(self.model, X, y, groups, random_state=self.random_state)
        self.importance_ = permutation_importance(held_out)
        rises = {group["group"]: max(group["mean"], 0) for group in self.importance_}
        self.weights_ = np.array([rises[name] for name in self.columns_])
        terms = _terms(held_out.y_proba)
        self.curve_ = LogisticRegression(C=100, fit_intercept=False).fit(terms, held_out.y).coef_[0]
        fitted = expit(terms @ self.curve_)
        # Repeats, and further cycles of one patient, do not count as new patients.
        information = (terms.T * fitted * (1 - fitted)) @ terms * len(set(groups)) / len(terms)
        self.covariance_ = np.linalg.pinv(information)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        X = self._table(X)
        return both_classes(expit(_terms(self.model_.predict_proba(X)) @ self.curve_))

    def explain(self, X: pd.DataFrame, people: Sequence[str]) -> list[ResponsePrediction | None]:
        """Predict each row, with reasons. None where it lacks most of what the model relies on."""
        X = X[self.columns_].reset_index(drop=True)
        X = X.where(X.ge(self.lowest_) & X.le(self.highest_))  # Far outside is unknown.
        known, rows = self.weights_ * X.notna().to_numpy(), self.model_.standardise(X)
        terms = _terms(self.model_.predict_proba(X))
        centres = terms @ self.curve_
        margins = 1.96 * (terms @ self.covariance_ * terms).sum(axis=1) ** 0.5
        average = pd.Series(np.nan, self.columns_)  # A gap is read as the mean.
        groups = {name: [name] for name in self.columns_}
        shares = contributions(lambda rows: self.predict_proba(rows)[:, 1], X, average, groups)
        matters = self.weights_ > LEAST_IMPORTANCE * self.weights_.sum()
        effects = shares.loc[:, matters].T.to_dict()
        return [
            ResponsePrediction(
                chance=float(expit(centres[n])),
                interval=expit([centres[n] - margins[n], centres[n] + margins[n]]).tolist(),
                reasons=_strongest(effects[n]),
                similar=self._similar(rows[n], known[n], person),
            )
            if known[n].sum() > self.weights_.sum() / 2
            else None
            for n, person in enumerate(people)
        ]

    def _similar(self, row: np.ndarray, weights: np.ndarray, person: str) -> dict[str, int]:
        """Count other patients, each by their nearest cycle, going by the features that matter."""
        nearest: dict[str, int] = {}
        for n in np.argsort((self.rows_ - row) ** 2 @ weights, kind="stable"):
            if len(nearest) == SIMILAR:
                break
            if self.people_[n] != person:
                nearest.setdefault(self.people_[n], int(self.outcomes_[n]))
        return {"patients": len(nearest), "responded": sum(nearest.values())}


def _strongest(effects: Mapping[str, float]) -> list[tuple[str, float]]:
    ranked = sorted(effects.items(), key=lambda item: -abs(item[1]))[:REASONS]
    return [(name, float(effect)) for name, effect in ranked if abs(effect) >= LEAST_REASON]


def _terms(y_proba: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(y_proba)), log_odds(y_proba[:, 1])])
