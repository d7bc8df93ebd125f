"""Headache days in the weeks ahead. Each figure is shown only if it validated at its horizon."""

from typing import Any, Self, TypedDict

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import betabinom
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

from ml.evaluation import metrics
from ml.evaluation.folds import patient_folds
from ml.recurrence.baseline import RunningRate
from ml.recurrence.diaries import COMPLETE_SHARE, Timeline
from ml.reports import EventReport, OutlookReport

HORIZONS = (28, 14)  # Best first.
COVERAGE = 0.8
MIN_DAYS_LOGGED = 7
MIN_PATIENTS = 20
MIN_PATIENTS_PER_OUTCOME = 10
CHRONIC_DAYS = 15
RESPONSE_SHARE = 0.7  # Of baseline: a 30% fall.


class WeeksAhead(TypedDict):
    horizon: int
    expected: float
    low: int
    high: int
    at_least: list[float]  # The probability of at least 0, 1, … `horizon` headache days.
    chances: list[str]  # The events whose probability may be shown.


def ahead(days: pd.DataFrame, horizon: int) -> pd.DataFrame:
    """Count what was logged in the `horizon` days from each row. `days` is null if too little was."""
    line, usable = Timeline(days), days["usable"]
    logged = line.total(usable, 0, horizon - 1)
    headaches = line.total(usable & (days["headache"] == 1), 0, horizon - 1)
    scaled = horizon * headaches / np.where(logged >= COMPLETE_SHARE * horizon, logged, np.nan)
    return pd.DataFrame({"headaches": headaches, "logged": logged, "days": scaled}, days.index)


class Outlook(BaseEstimator):
    """A beta-binomial regression: its mean follows the diary, and its spread the diary's length.

    Parameters:
        horizon: The days ahead.
        expects_running_rate: Takes the expected days from the running rate instead.
    Attributes:
        rate_, mean_, spread_: The running rate, and the two parts of the regression.
        tail_: The probability outside each end of the interval.
        chances_: The events that validated. `train` sets it.
    """

    chances_: tuple[str, ...] = ()

    def __init__(self, horizon: int = 28, expects_running_rate: bool = False) -> None:
        self.horizon, self.expects_running_rate = horizon, expects_running_rate

    def fit(self, X: pd.DataFrame, outcome: pd.DataFrame) -> Self:
        headaches, logged = outcome["headaches"].to_numpy(), outcome["logged"].to_numpy()
        self.rate_ = RunningRate().fit(X, X["headache"].to_numpy())

        # Windows overlap, so each day's outcome is shared out among the windows that hold it.
        weights = np.concatenate([headaches, logged - headaches]) / self.horizon
        self.mean_ = LogisticRegression(C=0.1, max_iter=500).fit(
            np.tile(_columns(X), (2, 1)), np.repeat([1, 0], len(X)), sample_weight=weights
        )
        mean = self._mean(X)

        def misfit(spread: np.ndarray) -> float:
            return float(-betabinom.logpmf(headaches, logged, *_shape(X, mean, spread)).mean())

        self.spread_ = minimize(misfit, [1.0, 0.2], bounds=[(-3, 6), (-1, 1)]).x

        # Counts are whole days, so the 10th and 90th centiles would cover well over 80%.
        at_least, tails = self.at_least(X), np.arange(0.05, 0.3, 0.005)
        covered = [_covers(_bounds(at_least, tail), outcome["days"]).mean() for tail in tails]
        self.tail_ = float(tails[np.argmin(np.abs(np.array(covered) - COVERAGE))])
        return self

    def at_least(self, X: pd.DataFrame) -> np.ndarray:
        """Predict each row's probability of at least 0, 1, … `horizon` headache days."""
        a, b = _shape(X, self._mean(X), self.spread_)
        exactly = betabinom.pmf(np.arange(self.horizon + 1), self.horizon, a[:, None], b[:, None])
        return exactly[:, ::-1].cumsum(axis=1)[:, ::-1]

    def predict(self, X: pd.DataFrame) -> pd.DataFrame:
        at_least = self.at_least(X)
        low, high = _bounds(at_least, self.tail_)
        baseline = self.horizon * self.rate_.predict_proba(X)[:, 1]
        expected = baseline if self.expects_running_rate else self.horizon * self._mean(X)
        columns = {"expected": expected, "low": low, "high": high, "at_least": list(at_least)}
        return pd.DataFrame(columns | {"baseline": baseline}, X.index)

    def describe(self, X: pd.DataFrame) -> list[WeeksAhead | None]:
        """Predict each row for display. None where the diary is too short."""
        return [
            WeeksAhead(
                horizon=self.horizon,
                expected=round(row["expected"], 1),
                low=row["low"],
                high=row["high"],
                at_least=row["at_least"].round(3).tolist(),
                chances=list(self.chances_),
            )
            if days >= MIN_DAYS_LOGGED
            else None
            for row, days in zip(self.predict(X).to_dict("records"), X["days_logged"], strict=True)
        ]

    def _mean(self, X: pd.DataFrame) -> np.ndarray:
        return expit(self.mean_.decision_function(_columns(X)))


def _columns(X: pd.DataFrame) -> np.ndarray:
    """Build the regressors. The running rate is scaled up, so that the penalty spares it."""
    rate = X["rate_14"]
    corrections = X["rate_5"] - rate, X["rate_overall"] - rate, X["lag_1"], X["newness"]
    return np.column_stack([10 * rate, *corrections])


def _shape(X: pd.DataFrame, mean: np.ndarray, spread: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    concentration = np.exp(spread[0] + spread[1] * X["experience"].to_numpy())
    return mean * concentration, (1 - mean) * concentration


def _bounds(at_least: np.ndarray, tail: float) -> tuple[np.ndarray, np.ndarray]:
    return (at_least >= 1 - tail).sum(axis=1) - 1, (at_least > tail).sum(axis=1) - 1


def _covers(bounds: tuple[Any, Any], days: Any) -> Any:
    return (bounds[0] <= days.round()) & (days.round() <= bounds[1])


def train(
    X: pd.DataFrame, rows: pd.Index, seed: int | None = None
) -> tuple[Outlook | None, list[OutlookReport]]:
    """Fit the longest outlook that validates, and report each horizon's figures. `X` is whole diaries."""
    chosen, reports = None, []
    for horizon in HORIZONS:
        outcome = ahead(X, horizon).loc[rows]
        outcome = outcome[outcome["days"].notna() & (X.loc[rows, "days_logged"] >= MIN_DAYS_LOGGED)]
        reports.append(report := _validate(X, outcome, horizon, seed))
        if chosen is None and not report["withheld"]:
            chosen = Outlook(horizon, report["error"] >= report["baseline_error"])
            chosen.fit(X.loc[outcome.index], outcome)
            events = report["chances"]
            chosen.chances_ = tuple(name for name in events if not events[name]["withheld"])
    return chosen, reports


def _validate(
    diaries: pd.DataFrame, outcome: pd.DataFrame, horizon: int, seed: int | None
) -> OutlookReport:
    X, days = diaries.loc[outcome.index], outcome["days"]
    count = X["patient"].nunique()
    report = OutlookReport(horizon=horizon, windows=len(X), patients=count, chances={}, withheld="")
    if count < MIN_PATIENTS:
        return report | {"withheld": f"Needs {MIN_PATIENTS} patients with diaries this long."}

    found = pd.concat(
        Outlook(horizon).fit(X.iloc[train], outcome.iloc[train]).predict(X.iloc[test])
        for train, test in patient_folds(X["patient"].to_numpy(), random_state=seed)
    ).loc[X.index]
    report["error"] = float((found["expected"] - days).abs().mean())
    report["baseline_error"] = float((found["baseline"] - days).abs().mean())
    report["coverage"] = float(_covers((found["low"], found["high"]), days).mean())
    if abs(report["coverage"] - COVERAGE) > 0.05:
        report["withheld"] = "Its 80% interval did not cover 75–85% of outcomes."
    if horizon == 28:
        for name, limit in _limits(diaries).items():
            report["chances"][name] = _validate_event(
                found["at_least"], days, limit.loc[X.index].dropna(), X["patient"]
            )
    return report


def _limits(diaries: pd.DataFrame) -> dict[str, pd.Series]:
    """Find the count that would be each event, on rows where it has not already happened."""
    month = ahead(diaries, 28)["days"]
    last_month = pd.Series(Timeline(diaries).lag(month, 28), diaries.index)
    at_start = last_month.where(diaries["days_in_treatment"] == 0)
    target = RESPONSE_SHARE * at_start.groupby(diaries["patient"]).transform("max")
    lost_at = np.floor(target.where(diaries["days_in_treatment"] >= 28) + 1e-9) + 1
    return {
        "chronic": pd.Series(CHRONIC_DAYS, diaries.index).where(last_month < CHRONIC_DAYS),
        "relapse": lost_at.where(last_month <= target),
    }


def _validate_event(
    at_least: pd.Series, days: pd.Series, limit: pd.Series, patients: pd.Series
) -> EventReport:
    y, who = (days[limit.index].round() >= limit).to_numpy(int), patients[limit.index].to_numpy()
    needed = MIN_PATIENTS_PER_OUTCOME
    if min(len(set(who[y == outcome])) for outcome in (0, 1)) < needed:
        return {"withheld": f"Needs {needed} patients with this outcome, and as many without."}
    y_proba = np.stack(at_least[limit.index].to_list())[np.arange(len(y)), limit.to_numpy(int)]
    brier, baseline = metrics.brier(y, y_proba), metrics.brier(y, np.full(len(y), y.mean()))
    return EventReport(
        auroc=metrics.auroc(y, y_proba),
        brier=brier,
        baseline_brier=baseline,
        predicted=float(y_proba.mean()),
        observed=float(y.mean()),
        withheld="" if brier < baseline else "It did no better than the clinic's overall rate.",
    )
