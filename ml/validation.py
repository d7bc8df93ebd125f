"""Figures that come only from patients whom the model has not seen."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

FOLDS = 5
RESAMPLES = 200
CALIBRATION_BINS = 10
SMALLEST_GROUP = 5  # Patients.

Split = tuple[np.ndarray, np.ndarray]


def patient_folds(patients: np.ndarray, count: int = FOLDS, seed: int | None = None) -> list[Split]:
    """Training and held-out rows. Patients are dealt out in order, or with a seed at random."""
    people, person = np.unique(patients, return_inverse=True)
    turn = (
        np.arange(len(people))
        if seed is None
        else np.random.default_rng(seed).permutation(len(people))
    )
    fold = turn[person] % count
    return [(np.flatnonzero(fold != n), np.flatnonzero(fold == n)) for n in np.unique(fold)]


def log_odds(probabilities: Any) -> np.ndarray:
    return np.asarray(logit(np.clip(probabilities, 1e-4, 1 - 1e-4)))


def auroc(y: np.ndarray, probabilities: np.ndarray) -> float | None:
    """By counting ordered pairs. A bootstrap would spend its time in `roc_auc_score`'s checks."""
    is_yes, chances = np.asarray(y, bool), np.asarray(probabilities)
    yes, no = np.sort(chances[is_yes]), np.sort(chances[~is_yes])
    if not len(yes) or not len(no):
        return None
    return float(
        (no.searchsorted(yes, "left") + no.searchsorted(yes, "right")).mean() / 2 / len(no)
    )


def brier(y: np.ndarray, probabilities: np.ndarray) -> float:
    return float(np.mean((probabilities - y) ** 2))


def metrics(y: np.ndarray, probabilities: np.ndarray, patients: np.ndarray) -> dict[str, Any]:
    """From very few patients every figure is None, since it would be noise."""
    figures = {
        "auroc": auroc(y, probabilities),
        "auroc_interval": interval(lambda rows: auroc(y[rows], probabilities[rows]), patients),
        "within_patient_auroc": within_patient_auroc(y, probabilities, patients),
        "brier": brier(y, probabilities),
        "brier_interval": interval(lambda rows: brier(y[rows], probabilities[rows]), patients),
        "accuracy": float(np.mean((probabilities >= 0.5) == y)),
        "calibration_slope": calibration_slope(y, probabilities),
    }
    return figures if len(set(patients)) >= SMALLEST_GROUP else dict.fromkeys(figures)


def interval(
    measure: Callable[[np.ndarray], float | None], patients: np.ndarray
) -> list[float] | None:
    """A 95% bootstrap interval. Whole patients are resampled, since their rows are alike."""
    rows = list(pd.Series(patients).groupby(patients).indices.values())
    if len(rows) < SMALLEST_GROUP:
        return None
    draws = np.random.default_rng(0).integers(len(rows), size=(RESAMPLES, len(rows)))
    values = (measure(np.concatenate([rows[n] for n in draw])) for draw in draws)
    known = [value for value in values if value is not None]
    return np.percentile(known, [2.5, 97.5]).tolist() if known else None


def within_patient_auroc(
    y: np.ndarray, probabilities: np.ndarray, patients: np.ndarray
) -> float | None:
    """AUROC over pairs of days from one patient. The pooled figure mostly tells patients apart."""
    ranks = pd.Series(probabilities).groupby(patients).rank().to_numpy()
    counts = pd.Series(y).groupby(patients).agg(["sum", "size"])
    positives, negatives = counts["sum"], counts["size"] - counts["sum"]
    pairs = (positives * negatives).sum()
    ordered = ranks[y == 1].sum() - (positives * (positives + 1) / 2).sum()
    return float(ordered / pairs) if pairs else None


def calibration_slope(y: np.ndarray, probabilities: np.ndarray) -> float | None:
    """1 is right. Below 1, the probabilities are too extreme."""
    if len(set(y)) < 2:
        return None
    return float(LogisticRegression(C=1e6).fit(log_odds(probabilities)[:, None], y).coef_[0, 0])


def calibration(y: np.ndarray, probabilities: np.ndarray) -> list[dict[str, float]]:
    bins = np.array_split(np.argsort(probabilities, kind="stable"), CALIBRATION_BINS)
    return [
        {
            "predicted": float(probabilities[rows].mean()),
            "observed": float(y[rows].mean()),
            "rows": len(rows),
        }
        for rows in bins
        if len(rows)
    ]


def by_sex_and_age(
    y: np.ndarray, probabilities: np.ndarray, patients: np.ndarray, female: Any, age: Any
) -> list[dict[str, Any]]:
    """A group of very few patients is counted, but not scored."""
    groups = {
        "Female": female == 1,
        "Male": female == 0,
        "Under 35": age < 35,
        "35 to 49": (age >= 35) & (age < 50),
        "50 and over": age >= 50,
    }
    results = []
    for name, members in groups.items():
        rows = np.flatnonzero(members)
        if count := len(set(patients[rows])):
            scored = (
                metrics(y[rows], probabilities[rows], patients[rows])
                if count >= SMALLEST_GROUP
                else {}
            )
            results.append({"group": name, "patients": count, **scored})
    return results
