"""The method of "Clinical Prediction of Posttreatment Migraine Recurrence Using Biofeedback Data".

`published` follows its protocol, which oversamples and then splits rows at random. `unseen` runs
the same classifiers on patients whom they have not seen, with every step inside the folds.
"""

import warnings
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from ml import validation
from ml.explanation import HeldOut
from ml.learners import lightgbm
from ml.lifecycle import Progress, quiet

FEATURES = ["time", "dos", "hatype", "age", "airq", "medication", "sex"]
MEMBERS = ("Random forest", "KNN", "Gradient boosting", "LightGBM")
ENSEMBLE = "Ensemble"
SEEDS = range(5)


class Classifier(NamedTuple):
    best: Any  # With the parameters that the paper prints.
    grid: dict[str, list[Any]]


def classifiers() -> dict[str, Classifier]:
    found = {
        "Logistic regression": Classifier(
            LogisticRegression(C=0.1, l1_ratio=1, solver="saga", random_state=0),
            {
                "C": [0.01, 0.1, 1, 10, 100],
                "max_iter": [100, 300, 500],
                "l1_ratio": [1, 0],
                "solver": ["saga", "liblinear"],
            },
        ),
        "SVM": Classifier(
            SVC(C=1000, gamma=0.9),
            {
                "C": [1, 10, 100, 1000],
                "gamma": [0.01, 0.1, 0.5, 0.9, "scale"],
                "kernel": ["linear", "rbf"],
            },
        ),
        "Decision tree": Classifier(
            DecisionTreeClassifier(max_leaf_nodes=98, min_samples_split=4, random_state=0),
            {"max_leaf_nodes": [20, 50, 80, 98], "min_samples_split": [2, 4, 6, 10]},
        ),
        "KNN": Classifier(
            KNeighborsClassifier(10, weights="distance", p=1, leaf_size=20),
            {
                "n_neighbors": [5, 7, 9, 10, 11],
                "weights": ["uniform", "distance"],
                "metric": ["euclidean", "minkowski"],
                "p": [1, 2],
                "leaf_size": [10, 20, 30],
            },
        ),
        "Naive Bayes": Classifier(
            GaussianNB(var_smoothing=0.001), {"var_smoothing": [1e-9, 1e-4, 1e-2, 1e-1]}
        ),
        "MLP": Classifier(
            MLPClassifier((50, 100, 50), learning_rate="adaptive", random_state=0),
            {
                "hidden_layer_sizes": [(50,), (100,), (50, 100, 50)],
                "activation": ["relu", "tanh"],
                "alpha": [0.0001, 0.001, 0.01],
                "learning_rate": ["constant", "adaptive"],
            },
        ),
        "Random forest": Classifier(
            RandomForestClassifier(
                max_depth=80,
                max_features="log2",
                min_samples_leaf=3,
                min_samples_split=8,
                random_state=0,
            ),
            {
                "n_estimators": [100, 200, 500],
                "max_depth": [20, 50, 80],
                "max_features": ["sqrt", "log2"],
                "min_samples_leaf": [1, 2, 3],
                "min_samples_split": [2, 5, 8],
            },
        ),
        "Gradient boosting": Classifier(
            GradientBoostingClassifier(
                max_depth=8,
                min_samples_leaf=10,
                min_samples_split=10,
                max_features="sqrt",
                random_state=0,
            ),
            {
                "learning_rate": [0.01, 0.05, 0.1],
                "max_depth": [3, 5, 8],
                "min_samples_leaf": [5, 10],
                "min_samples_split": [5, 10],
                "max_features": ["sqrt", "log2"],
                "subsample": [0.8, 1.0],
            },
        ),
        "LightGBM": Classifier(lightgbm(), {"scale_pos_weight": [1, 2, 5]}),
    }
    if find_spec("xgboost"):
        from xgboost import XGBClassifier

        found["XGBoost"] = Classifier(
            XGBClassifier(max_depth=5, learning_rate=0.01, gamma=0.11, reg_lambda=0.01, n_jobs=1),
            {
                "max_depth": [3, 5, 7],
                "learning_rate": [0.01, 0.05, 0.1],
                "gamma": [0, 0.05, 0.1, 0.11],
                "reg_lambda": [0.01, 0.1, 1],
                "reg_alpha": [0, 0.1],
                "min_child_weight": [1, 3],
                "subsample": [0.8, 1.0],
            },
        )
    return found


def without_outliers(rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The rows left after the IQR filter on `time`, and then after that on `airq`."""
    for column in ("time", "airq"):
        low, high = rows[column].quantile([0.25, 0.75])
        yield (
            rows := rows[rows[column].between(low - 1.5 * (high - low), high + 1.5 * (high - low))]
        )


class Fitted:
    """The named classifiers and their soft vote. `search` runs each one's grid."""

    def __init__(
        self, X: pd.DataFrame, y: np.ndarray, names: Any = MEMBERS, search: bool = False
    ) -> None:
        known = classifiers()
        jobs = (delayed(_fit)(known[name], X.to_numpy(), y, search) for name in names)
        self.models = dict(zip(names, Parallel(n_jobs=-1)(jobs), strict=True))

    def probability(self, X: pd.DataFrame, name: str = ENSEMBLE) -> np.ndarray:
        voters = MEMBERS if name == ENSEMBLE else [name]
        return np.asarray(
            np.mean([self.models[n].predict_proba(X.to_numpy())[:, 1] for n in voters], axis=0)
        )


def _fit(classifier: Classifier, X: np.ndarray, y: np.ndarray, search: bool) -> Any:
    model = clone(classifier.best)
    with warnings.catch_warnings(
        action="ignore", category=ConvergenceWarning
    ):  # At the paper's limits.
        if search:
            model.set_params(
                **GridSearchCV(model, classifier.grid, refit=False).fit(X, y).best_params_
            )
        if isinstance(model, SVC):
            model = CalibratedClassifierCV(model, cv=3, ensemble=False)
        return model.fit(X, y)


def scaled_and_balanced(
    rows: pd.DataFrame, seed: int
) -> tuple[MinMaxScaler, pd.DataFrame, np.ndarray]:
    *_, rows = without_outliers(rows)
    scaler = MinMaxScaler().set_output(transform="pandas")
    X, y = SMOTE(random_state=seed).fit_resample(
        scaler.fit_transform(rows[FEATURES]), rows["headache"].to_numpy(int)
    )
    return scaler, X, y


def published(
    rows: pd.DataFrame, seed: int, names: Any = MEMBERS, search: bool = False
) -> tuple[Fitted, pd.DataFrame, np.ndarray]:
    """The fitted classifiers, and the fifth of the oversampled rows that tests them."""
    _, X, y = scaled_and_balanced(rows, seed)
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=seed)
    return Fitted(X_train, y_train, names, search), X_test, y_test


def fit_and_scale(
    train: pd.DataFrame, test: pd.DataFrame, names: Any = MEMBERS, search: bool = False
) -> tuple[Fitted, pd.DataFrame]:
    """Outliers are dropped from the training rows only: nobody is refused a forecast."""
    scaler, X, y = scaled_and_balanced(train, 0)
    return Fitted(X, y, names, search), scaler.transform(test[FEATURES])


def unseen(
    rows: pd.DataFrame, names: Any, search: bool, seed: int | None, progress: Progress = quiet
) -> tuple[pd.DataFrame, list[HeldOut]]:
    """Each classifier's probability for every row, and the ensemble's folds."""
    y, who = rows["headache"].to_numpy(int), rows["patient"].to_numpy()
    found, folds = pd.DataFrame(np.nan, range(len(rows)), [*names, ENSEMBLE]), []
    for number, (train, test) in enumerate(validation.patient_folds(who, seed=seed), 1):
        progress(f"Unseen patients: fold {number} of {validation.FOLDS}")
        fitted, X = fit_and_scale(rows.iloc[train], rows.iloc[test], names, search)
        for name in found:
            found.loc[test, name] = fitted.probability(X, str(name))
        folds.append(HeldOut(fitted.probability, X, y[test], who[test]))
    return found, folds
