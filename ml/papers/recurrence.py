"""The method of "Clinical Prediction of Posttreatment Migraine Recurrence Using Biofeedback Data".

`published` follows its protocol, which oversamples and then splits rows at random. `unseen` runs
the same classifiers on patients whom they have not seen, with every step inside the folds.
"""

import warnings
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier, VotingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, ParameterGrid, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from ml.evaluation.folds import N_SPLITS, patient_folds
from ml.evaluation.validation import CrossValidation, Fold
from ml.learners import lightgbm
from ml.lifecycle import Progress

FEATURES = ["time", "dos", "hatype", "age", "airq", "medication", "sex"]
MEMBERS = ("Random forest", "KNN", "Gradient boosting", "LightGBM")
ENSEMBLE = "Ensemble"
SEEDS = range(5)
DEEPEST = 50  # On the paper's data, no tree grows this deep.

# With the hyperparameters that the paper prints.
CLASSIFIERS = {
    "Logistic regression": LogisticRegression(C=0.1, l1_ratio=1, solver="saga", random_state=0),
    "SVM": SVC(C=1000, gamma=0.9),
    "Decision tree": DecisionTreeClassifier(max_leaf_nodes=98, min_samples_split=4, random_state=0),
    "KNN": KNeighborsClassifier(10, weights="distance", p=1, leaf_size=20),
    "Naive Bayes": GaussianNB(var_smoothing=0.001),
    "MLP": MLPClassifier((50, 100, 50), learning_rate="adaptive", random_state=0),
    "Random forest": RandomForestClassifier(
        max_depth=80, max_features="log2", min_samples_leaf=3, min_samples_split=8, random_state=0
    ),
    "Gradient boosting": GradientBoostingClassifier(
        max_depth=8, min_samples_leaf=10, min_samples_split=10, max_features="sqrt", random_state=0
    ),
    "LightGBM": lightgbm(),
}
if find_spec("xgboost"):
    from xgboost import XGBClassifier

    CLASSIFIERS["XGBoost"] = XGBClassifier(
        max_depth=5, learning_rate=0.01, gamma=0.11, reg_lambda=0.01, n_jobs=1
    )
GRIDS: dict[str, dict[str, list[Any]]] = {
    "Logistic regression": {
        "C": [0.01, 0.1, 1, 10, 100],
        "max_iter": [100, 300, 500],
        "l1_ratio": [1, 0],
        "solver": ["saga", "liblinear"],
    },
    "SVM": {
        "C": [1, 10, 100, 1000],
        "gamma": [0.01, 0.1, 0.5, 0.9, "scale"],
        "kernel": ["linear", "rbf"],
    },
    "Decision tree": {"max_leaf_nodes": [20, 50, 80, 98], "min_samples_split": [2, 4, 6, 10]},
    "KNN": {
        "n_neighbors": [5, 7, 9, 10, 11],
        "weights": ["uniform", "distance"],
        "metric": ["euclidean", "minkowski"],
        "p": [1, 2],
        "leaf_size": [10, 20, 30],
    },
    "Naive Bayes": {"var_smoothing": [1e-9, 1e-4, 1e-2, 1e-1]},
    "MLP": {
        "hidden_layer_sizes": [(50,), (100,), (50, 100, 50)],
        "activation": ["relu", "tanh"],
        "alpha": [0.0001, 0.001, 0.01],
        "learning_rate": ["constant", "adaptive"],
    },
    "Random forest": {
        "n_estimators": [100, 200, 500],
        "max_depth": [20, 50, 80],
        "max_features": ["sqrt", "log2"],
        "min_samples_leaf": [1, 2, 3],
        "min_samples_split": [2, 5, 8],
    },
    "Gradient boosting": {
        "learning_rate": [0.01, 0.05, 0.1],
        "max_depth": [3, 5, 8],
        "min_samples_leaf": [5, 10],
        "min_samples_split": [5, 10],
        "max_features": ["sqrt", "log2"],
        "subsample": [0.8, 1.0],
    },
    "LightGBM": {"scale_pos_weight": [1, 2, 5]},
    "XGBoost": {
        "max_depth": [3, 5, 7],
        "learning_rate": [0.01, 0.05, 0.1],
        "gamma": [0, 0.05, 0.1, 0.11],
        "reg_lambda": [0.01, 0.1, 1],
        "reg_alpha": [0, 0.1],
        "min_child_weight": [1, 3],
        "subsample": [0.8, 1.0],
    },
}


def without_outliers(rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Yield the rows left after the IQR filter on `time`, and then after that on `airq`."""
    for column in ("time", "airq"):
        low, high = rows[column].quantile([0.25, 0.75])
        rows = rows[rows[column].between(low - 1.5 * (high - low), high + 1.5 * (high - low))]
        yield rows


def fit_all(
    X: pd.DataFrame, y: np.ndarray, names: Sequence[str], *, search: bool
) -> dict[str, Any]:
    """Fit the named classifiers and the ensemble. `search` runs each one's grid."""
    jobs = (delayed(_fit)(CLASSIFIERS[n], GRIDS[n] if search else None, X, y) for n in names)
    models = dict(zip(names, Parallel(n_jobs=-1)(jobs), strict=True))
    members = [(name, FrozenEstimator(models[name])) for name in MEMBERS]
    return models | {ENSEMBLE: VotingClassifier(members, voting="soft").fit(X, y)}


def distinct_settings(grid: dict[str, list[Any]]) -> list[dict[str, list[Any]]]:
    """Return a grid's points, without those that would repeat an earlier one's fit."""
    distinct: dict[str, dict[str, list[Any]]] = {}
    for point in ParameterGrid(grid):
        # Of seven features, "sqrt" and "log2" both draw two. `leaf_size` only affects speed.
        effective = point | {"max_features": None, "leaf_size": None}
        if "hidden_layer_sizes" in point:
            effective["learning_rate"] = None  # Adam has no schedule.
        if point.get("kernel") == "linear":
            effective["gamma"] = None
        if leaf := point.get("min_samples_leaf"):
            effective["min_samples_split"] = max(point["min_samples_split"], 2 * leaf)
            effective["max_depth"] = min(point["max_depth"], DEEPEST)
        distinct.setdefault(repr(effective), {name: [value] for name, value in point.items()})
    return list(distinct.values())


def _fit(model: Any, grid: dict[str, list[Any]] | None, X: Any, y: np.ndarray) -> Any:
    model = clone(model)
    # Some do not converge within the paper's limits.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        if grid:
            search = GridSearchCV(model, distinct_settings(grid), refit=False)
            model.set_params(**search.fit(X, y).best_params_)
        if isinstance(model, SVC):
            model = CalibratedClassifierCV(model, cv=3, ensemble=False)
        return model.fit(X, y)


def scaled_and_balanced(rows: pd.DataFrame, seed: int = 0) -> tuple[Any, pd.DataFrame, np.ndarray]:
    """Drop outliers, scale and oversample. Returns the scaler too, for rows to predict."""
    *_, rows = without_outliers(rows)
    scaler = MinMaxScaler().set_output(transform="pandas")
    X, y = scaler.fit_transform(rows[FEATURES]), rows["headache"].to_numpy(int)
    return scaler, *SMOTE(random_state=seed).fit_resample(X, y)


def published(
    rows: pd.DataFrame, names: Sequence[str], *, search: bool, seed: int
) -> dict[str, CrossValidation]:
    """Test each classifier on a fifth of the oversampled rows."""
    _, X, y = scaled_and_balanced(rows, seed)
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=seed)
    return {
        name: CrossValidation([Fold(model, X_test, y_test, np.arange(len(y_test)))])
        for name, model in fit_all(X_train, y_train, names, search=search).items()
    }


def unseen(
    rows: pd.DataFrame, names: Sequence[str], *, search: bool, seed: int | None, progress: Progress
) -> dict[str, CrossValidation]:
    """Test each classifier on folds of patients. Outliers are dropped from training only."""
    y, who = rows["headache"].to_numpy(int), rows["patient"].to_numpy()
    folds: dict[str, list[Fold]] = {name: [] for name in (*names, ENSEMBLE)}
    for number, (train, test) in enumerate(patient_folds(who, random_state=seed), 1):
        progress(f"Unseen patients: fold {number} of {N_SPLITS}")
        scaler, X_train, y_train = scaled_and_balanced(rows.iloc[train])
        X_test = scaler.transform(rows.iloc[test][FEATURES])
        for name, model in fit_all(X_train, y_train, names, search=search).items():
            folds[name].append(Fold(model, X_test, y[test], who[test]))
    return {name: CrossValidation(found) for name, found in folds.items()}
