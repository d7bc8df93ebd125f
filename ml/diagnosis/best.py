from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from ml.learners import Classifier, best_team, small_lightgbm
from ml.tables import Encoder

PLAIN = "logistic, C=1"


def candidates() -> dict[str, Any]:
    def logistic(C: float, encoder: Encoder) -> Any:
        return make_pipeline(encoder, LogisticRegression(C=C, max_iter=2000))

    return {
        **{f"logistic, C={C}": logistic(C, Encoder()) for C in (0.03, 1)},
        **{
            f"logistic on levels, C={C}": logistic(C, Encoder("range", steps=True))
            for C in (0.3, 10)
        },
        "linear discriminant": make_pipeline(
            Encoder(steps=True), LinearDiscriminantAnalysis("lsqr", shrinkage=0.1)
        ),
        "random forest": make_pipeline(
            Encoder(), RandomForestClassifier(60, max_features=0.3, random_state=0)
        ),
        "LightGBM": make_pipeline(Encoder(), small_lightgbm()),
    }


class BestClassifier(Classifier):
    """The candidate, or the average of two or three, with the best Brier score on inner folds.

    Plain logistic regression keeps its place unless beaten by two standard errors, since the best of
    so many rivals is partly luck.
    """

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        self.members_, _ = best_team(candidates(), X, y, favourite=PLAIN)
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return np.asarray(
            np.mean([model.predict_proba(X) for model in self.members_.values()], axis=0)
        )
