"""The served model: a calibrated soft vote, which gives way to a person's own record."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from ml.base import both_classes
from ml.evaluation.importance import contributions
from ml.lifecycle import Hyperparameters
from ml.recurrence.diaries import TRACK_RECORD_DAYS, Timeline
from ml.recurrence.features import FEATURES, GROUPS, PRIOR_DAYS, SUBSET_PRIOR_DAYS
from ml.recurrence.vote import CohortVote

# Each own rate's share of the weight that the vote does not start with.
OWN_RATES = {"rate_year": 0.7, "rate_14": 0.1, "rate_after_same": 0.1, "rate_weekday": 0.1}
HEAD_START = 2  # The vote's extra log weight, which fades over a diary's first month.
TRUST = ["trust_cohort", *(f"trust_{rate}" for rate in OWN_RATES)]


class RecurrenceEnsemble(CohortVote):
    """The cohort's vote, averaged with the patient's own rates by how well each has done for them.

    `X` comes from `build_features`. To predict, it holds whole diaries, or rows from `personalise`.

    Parameters, beside `CohortVote`'s:
        cohort_prior: The vote's starting weight, against the patient's own rates.
    """

    method = "ensemble"
    outlook_: Any = None

    def __init__(
        self,
        penalties: tuple[float, ...] = (0.01, 0.1),
        context_weights: tuple[float, ...] = (0.1, 1),
        linear_shares: tuple[float, ...] = (0.2, 0.5, 0.8),
        cohort_prior: float = 0.6,
        random_state: int | None = 0,
    ) -> None:
        super().__init__(penalties, context_weights, linear_shares, random_state)
        self.cohort_prior = cohort_prior

    def hyperparameters(self) -> Hyperparameters:
        return {"ensemble": clone(self)}

    def fit(self, X: pd.DataFrame, y: Any, *, groups: Any = None) -> Self:
        return super().fit(X[FEATURES], y, groups=X["patient"] if groups is None else groups)

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        check_is_fitted(self)
        X = X if TRUST[0] in X else self.personalise(X)
        return both_classes((self._estimates(X) * X[TRUST].to_numpy()).sum(axis=1))

    def personalise(self, X: pd.DataFrame) -> pd.DataFrame:
        """Add how far to trust the vote and each own rate, by how they did on the earlier rows.

        This is Bayesian model averaging, so someone unlike the cohort gets their own rate. The vote's
        record leaves out the KNN, which would take ten times as long as all the rest.
        """
        y_proba, y = self._estimates(X, with_knn=False), X["headache"].to_numpy()[:, None]
        fit = np.where(X[["usable"]], np.log(np.where(y == 1, y_proba, 1 - y_proba)), 0)
        line = Timeline(X, TRACK_RECORD_DAYS)
        record = np.column_stack([line.total(column, -TRACK_RECORD_DAYS, -1) for column in fit.T])
        record[:, 0] += HEAD_START * np.exp(-X["days_logged"].to_numpy() / 28)
        shares = (1 - self.cohort_prior) * np.array(list(OWN_RATES.values()))
        trust = softmax(record + np.log([self.cohort_prior, *shares]), axis=1)
        return X.assign(**dict(zip(TRUST, trust.T, strict=True)))

    def explain(self, X: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
        """Predict personalised rows, and split their distance from a typical day among the groups."""
        estimates = self._estimates(X)
        y_proba = (estimates * X[TRUST].to_numpy()).sum(axis=1)
        typical = pd.Series(self.scaler_[0].statistics_, FEATURES)
        shares = contributions(self._cohort_proba, X[FEATURES], typical, GROUPS)
        start = estimates[:, 0] - shares.sum(axis=1)  # The vote on a typical day.
        # The vote's reasons count only as far as the vote does.
        shares = shares.mul(X["trust_cohort"], axis=0)
        for group, effect in _own_effects(X, start).items():
            shares[group] = shares.get(group, 0) + effect
        # What is left of the own rates comes from older days, and from what they are shrunk to.
        shares["long_run"] += y_proba - start - shares.sum(axis=1)
        return y_proba, shares

    def _estimates(self, X: pd.DataFrame, *, with_knn: bool = True) -> np.ndarray:
        vote = self._cohort_proba(X[FEATURES], with_knn=with_knn)
        return np.column_stack([vote, expit(X[list(OWN_RATES)].to_numpy())])


def _own_effects(X: pd.DataFrame, start: pd.Series) -> dict[str, pd.Series]:
    """Measure how far the days that each reason counts pull their own rate away from `start`.

    An effect is positive only if those days had headache more often than that.
    """

    def pull(rate: str, headaches: pd.Series, days: pd.Series, total: pd.Series) -> pd.Series:
        return X[f"trust_{rate}"] * (headaches - start * days) / total

    def counted(span: str, prior_days: int) -> pd.Series:
        days = X[f"days_logged_{span}"]
        return pull(f"rate_{span}", X[f"headache_days_{span}"], days, days + prior_days)

    recent = X["headache_weight_14"], X["logged_weight_14"]
    return {
        "last_days": counted("after_same", SUBSET_PRIOR_DAYS),
        "weekday": counted("weekday", SUBSET_PRIOR_DAYS),
        "last_two_weeks": pull("rate_14", *recent, X["logged_weight"] + PRIOR_DAYS),
        # In a shorter diary, these are the days of `long_run`.
        "last_year": counted("year", PRIOR_DAYS).where(X["days_logged_year"] > X["days_logged"], 0),
    }
