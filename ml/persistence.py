"""Models as bytes. skops loads only listed types, where a pickle would run any code."""

import zipfile
from typing import Any

import skops.io

TRUSTED_TYPES = [
    "collections.OrderedDict",
    "lightgbm.basic.Booster",
    "lightgbm.sklearn.LGBMClassifier",
    "ml.learners.OneAgainstRestSVM",
    "ml.diagnosis.best.BestClassifier",
    "ml.diagnosis.fuzzy.WangMendelClassifier",
    "ml.diagnosis.matching.CaseMatcher",
    "ml.diagnosis.stacked.StackedClassifier",
    "ml.diagnosis.training.Panel",
    "ml.response.best.BestResponseClassifier",
    "ml.response.classifiers.NaiveBayes",
    "ml.response.predictor.Predictor",
    "ml.response.training.Predictors",
    "ml.tables.Encoder",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._TemperatureScaling",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "ml.recurrence.baseline.RunningRate",
    "ml.recurrence.ensemble.HistoryKNN",
    "ml.recurrence.ensemble.RecurrenceEnsemble",
    "ml.recurrence.outlook.Outlook",
    "numpy.dtype",
    "sklearn.tree._tree.Tree",
]


def dumps(model: Any) -> bytes:
    return bytes(skops.io.dumps(model, compression=zipfile.ZIP_DEFLATED))


def loads(file: bytes) -> Any:
    return skops.io.loads(file, trusted=TRUSTED_TYPES)
