"""Scores of held-out predictions. Here `y_proba` is the probability of the positive class."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, f1_score

from ml.reports import CalibrationBin, ClassScores, Interval, Scores

RESAMPLES = 200
CALIBRATION_BINS = 10
SMALLEST_GROUP = 5  # Patients.


def log_odds(y_proba: Any) -> np.ndarray:
    return logit(np.clip(y_proba, 1e-4, 1 - 1e-4))


def auroc(y: np.ndarray, y_proba: np.ndarray) -> float | None:
    """Count ordered pairs. A bootstrap would spend its time in `roc_auc_score`'s checks."""
    is_yes = np.asarray(y, bool)
    yes, no = np.sort(y_proba[is_yes]), np.sort(y_proba[~is_yes])
    if not len(yes) or not len(no):
        return None
    below = no.searchsorted(yes, "left") + no.searchsorted(yes, "right")
    return float(below.mean() / 2 / len(no))


def brier(y: np.ndarray, y_proba: np.ndarray) -> float:
    return float(np.mean((y_proba - y) ** 2))


def interval(measure: Callable[[np.ndarray], float | None], patients: np.ndarray) -> Interval:
    """Bootstrap a 95% interval. Whole patients are resampled, since their rows are alike."""
    _, patient, sizes = np.unique(patients, return_inverse=True, return_counts=True)
    if len(sizes) < SMALLEST_GROUP:
        return None
    by_patient, ends, values = np.argsort(patient, kind="stable"), sizes.cumsum(), []
    for draw in np.random.default_rng(0).integers(len(sizes), size=(RESAMPLES, len(sizes))):
        shifts = np.repeat(ends[draw] - sizes[draw].cumsum(), sizes[draw])
        values.append(measure(by_patient[shifts + np.arange(len(shifts))]))
    known = [value for value in values if value is not None]
    return np.percentile(known, [2.5, 97.5]).tolist() if known else None


def probability_scores(y: np.ndarray, y_proba: np.ndarray, patients: np.ndarray) -> Scores:
    """Score probabilities. From very few patients every figure is None, since it would be noise."""
    scores = Scores(
        auroc=auroc(y, y_proba),
        auroc_interval=interval(lambda rows: auroc(y[rows], y_proba[rows]), patients),
        within_patient_auroc=within_patient_auroc(y, y_proba, patients),
        brier=brier(y, y_proba),
        brier_interval=interval(lambda rows: brier(y[rows], y_proba[rows]), patients),
        accuracy=float(np.mean((y_proba >= 0.5) == y)),
        calibration_slope=calibration_slope(y, y_proba),
    )
    return scores if len(set(patients)) >= SMALLEST_GROUP else cast(Scores, dict.fromkeys(scores))


def label_scores(y: np.ndarray, y_pred: np.ndarray, patients: np.ndarray) -> Scores:
    """Score labels. Abstaining counts as wrong, and specificity is one class against the rest."""
    classes, right = sorted(set(y.tolist())), y_pred == y

    def of_class(name: str) -> ClassScores:
        specificity = float((y_pred[y != name] != name).mean()) if len(classes) > 1 else None
        return ClassScores(sensitivity=float(right[y == name].mean()), specificity=specificity)

    return Scores(
        accuracy=float(right.mean()),
        accuracy_interval=interval(lambda rows: right[rows].mean(), patients),
        macro_f1=float(f1_score(y, y_pred, labels=classes, average="macro", zero_division=0)),
        classes={name: of_class(name) for name in classes},
        confusion=confusion_matrix(y, y_pred, labels=classes).tolist(),
    )


def within_patient_auroc(y: np.ndarray, y_proba: np.ndarray, patients: np.ndarray) -> float | None:
    """Return AUROC over pairs of days from one patient. The pooled one mostly tells patients apart."""
    ranks = pd.Series(y_proba).groupby(patients).rank().to_numpy()
    counts = pd.Series(y).groupby(patients).agg(["sum", "size"])
    positives, negatives = counts["sum"], counts["size"] - counts["sum"]
    pairs = (positives * negatives).sum()
    ordered = ranks[y == 1].sum() - (positives * (positives + 1) / 2).sum()
    return float(ordered / pairs) if pairs else None


def calibration_slope(y: np.ndarray, y_proba: np.ndarray) -> float | None:
    """Regress outcomes on log-odds. 1 is right; below that, the probabilities are too extreme."""
    if len(set(y)) < 2:
        return None
    return float(LogisticRegression(C=1e6).fit(log_odds(y_proba)[:, None], y).coef_[0, 0])


def calibration(y: np.ndarray, y_proba: np.ndarray) -> list[CalibrationBin]:
    bins = np.array_split(np.argsort(y_proba, kind="stable"), CALIBRATION_BINS)
    return [
        {"predicted": float(y_proba[at].mean()), "observed": float(y[at].mean()), "rows": len(at)}
        for at in bins
        if len(at)
    ]
