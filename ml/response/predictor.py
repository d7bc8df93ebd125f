from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

from ml.cases import CrossValidation
from ml.explanation import contributions
from ml.validation import log_odds

SIMILAR = 15
REASONS = 4
LEAST_REASON = 0.01
LEAST_IMPORTANCE = 0.02  # Below this share of the PFI, a feature's effect is noise.


class Predictor(BaseEstimator):
    """A validated model, with what it takes to explain one patient's chance.

    The chance and its 95% interval are the response rate of held-out patients with the same score,
    read from a logistic curve through them.
    """

    def __init__(self, model: Any) -> None:
        self.model = model

    def fit(
        self,
        X: pd.DataFrame,
        y: np.ndarray,
        people: np.ndarray,
        held_out: CrossValidation,
        importance: list[dict[str, Any]],
    ) -> Self:
        self.columns_, self.outcomes_, self.people_ = X.columns.tolist(), y, people.tolist()
        self.rows_ = self.model.fit(X, y).scores(X)
        margin = (X.max() - X.min()) / 2
        self.lowest_, self.highest_ = (X.min() - margin).to_numpy(), (X.max() + margin).to_numpy()
        rises = {group["group"]: max(group["mean"], 0) for group in importance}
        self.weights_ = np.array([rises[name] for name in X])

        terms = _terms(held_out.chances[:, 1])
        self.curve_ = (
            LogisticRegression(C=100, fit_intercept=False).fit(terms, held_out.truth).coef_[0]
        )
        fitted = expit(terms @ self.curve_)
        # Repeats, and further cycles of one patient, do not count as new patients.
        information = (terms.T * fitted * (1 - fitted)) @ terms * len(set(people)) / len(terms)
        self.covariance_ = np.linalg.pinv(information)
        return self

    def chances(self, X: pd.DataFrame) -> np.ndarray:
        return np.asarray(expit(_terms(self.model.predict_proba(X)[:, 1]) @ self.curve_))

    def explain(self, features: pd.DataFrame, people: Sequence[str]) -> list[dict[str, Any] | None]:
        """For each row. None where it lacks most of what the model relies on."""
        X = features[self.columns_].reset_index(drop=True)
        X = X.where(X.ge(self.lowest_) & X.le(self.highest_))  # Far outside is unknown.
        weights = self.weights_ * X.notna().to_numpy()
        terms = _terms(self.model.predict_proba(X)[:, 1])
        centres = terms @ self.curve_
        margins = 1.96 * (terms @ self.covariance_ * terms).sum(axis=1) ** 0.5
        average = pd.Series(np.nan, self.columns_)  # A gap is read as the mean.
        effects = contributions(self.chances, X, average, {name: [name] for name in self.columns_})
        effects = effects.loc[:, self.weights_ > LEAST_IMPORTANCE * self.weights_.sum()]
        return [
            {
                "chance": float(expit(centre)),
                "interval": expit([centre - margin, centre + margin]).tolist(),
                "reasons": _strongest(effect),
                "similar": self._similar(row, known, person),
            }
            if known.sum() > self.weights_.sum() / 2
            else None
            for centre, margin, effect, row, known, person in zip(
                centres,
                margins,
                effects.T.to_dict().values(),
                self.model.scores(X),
                weights,
                people,
                strict=True,
            )
        ]

    def _similar(self, row: np.ndarray, weights: np.ndarray, person: str) -> dict[str, int]:
        """Other patients, each by their nearest cycle, going by the features that matter."""
        nearest: dict[str, int] = {}
        for n in np.argsort((self.rows_ - row) ** 2 @ weights, kind="stable"):
            if len(nearest) == SIMILAR:
                break
            if self.people_[n] != person:
                nearest.setdefault(self.people_[n], int(self.outcomes_[n]))
        return {"patients": len(nearest), "responded": sum(nearest.values())}


def _strongest(effects: Mapping[Any, float]) -> list[list[Any]]:
    ranked = sorted(effects.items(), key=lambda item: -abs(item[1]))
    return [
        [name, float(effect)] for name, effect in ranked[:REASONS] if abs(effect) >= LEAST_REASON
    ]


def _terms(chances: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(chances)), log_odds(chances)])
