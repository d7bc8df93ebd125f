"""What Cephalog's estimators share, to keep scikit-learn's contract."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data


class TableEstimator(BaseEstimator):
    """An estimator for a DataFrame of numbers, categories and gaps, or an array of numbers.

    A DataFrame's columns are found by name, so a stored model ignores any that were added later.
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _table(self, X: Any, *, reset: bool = False) -> pd.DataFrame:
        """Check `X`, and return it as a DataFrame. `fit` passes `reset`."""
        if not reset:
            check_is_fitted(self)
        if isinstance(X, pd.DataFrame):
            return validate_data(self, X, skip_check_array=True) if reset else X
        X = validate_data(self, X, reset=reset, dtype=float, ensure_all_finite="allow-nan")
        return pd.DataFrame(X, columns=getattr(self, "feature_names_in_", None))


class Classifier(ClassifierMixin, TableEstimator):
    """A classifier that predicts its most probable class. `classes_` orders the probabilities."""

    def predict(self, X: Any) -> np.ndarray:
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    def _start_fit(self, X: Any, y: Any) -> tuple[pd.DataFrame, np.ndarray]:
        """Check the training data, and note its classes and columns."""
        y, X = validate_data(self, y=y), self._table(X, reset=True)
        check_consistent_length(X, y)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        return X, y


class BinaryClassifier(Classifier):
    """A classifier for exactly two classes."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _start_fit(self, X: Any, y: Any) -> tuple[pd.DataFrame, np.ndarray]:
        X, y = super()._start_fit(X, y)
        if (count := len(self.classes_)) != 2:
            raise ValueError(f"Only binary classification is supported. y has {count} class(es).")
        return X, y


def both_classes(positive: Any) -> np.ndarray:
    """Turn the positive class's probabilities into the two columns of `predict_proba`."""
    return np.column_stack([1 - positive, positive])
