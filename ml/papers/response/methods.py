"""Every learner by name, as `study response --method` takes them."""

from typing import Any

from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from ml.papers.response.pipeline import LEARNERS, SEARCHES, PaperClassifier
from ml.response.best import BestResponseClassifier
from ml.tables import Encoder

METHODS: dict[str, Any] = {  # Unfitted. Clone them.
    "best": BestResponseClassifier(),
    "baseline": DummyClassifier(),
    "logistic": make_pipeline(Encoder(), LogisticRegression(C=0.1, max_iter=2000)),
    **{name: PaperClassifier(name) for name in LEARNERS},
    **{f"{name}+{how}": PaperClassifier(name, how) for name in LEARNERS for how in SEARCHES},
}
