"""Every diagnosis method on real records, and the speed of case matching."""

import time
from argparse import Namespace

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.harness import milliseconds, table
from clinic.prediction.studies import diagnosis
from clinic.prediction.studies.result import Options
from ml.diagnosis.matching import POPULATION, CaseMatcher
from ml.lifecycle import quiet


def run(options: Namespace) -> None:
    _speed()
    if not options.data:
        print("Accuracy needs --data, a folder that holds migraine_subtypes.csv.")
        return
    asked = Options(method="all", target="Type")
    result = diagnosis.run(options.data / "migraine_subtypes.csv", quiet, asked)
    header, *rows = result.sections[0].table
    print()
    table(header, rows)


def _cases(count: int) -> tuple[pd.DataFrame, np.ndarray]:
    random = np.random.default_rng(5)
    X = pd.DataFrame(random.integers(0, 4, (count, 74)).astype(float))
    return X, np.where(X[0] + X[1] + random.normal(size=count) > 3, "a", "b")


def _speed() -> None:
    X, y = _cases(676)
    matcher, start = CaseMatcher(), time.perf_counter()
    matcher.fit(X, y)
    seconds = time.perf_counter() - start
    ours = POPULATION * matcher.generations / seconds

    knn = KNeighborsClassifier(3, metric="manhattan")
    (loop,) = milliseconds(lambda: cross_val_score(knn, X.to_numpy() * matcher.weights_, y))
    library = CaseMatcher(generations=0).fit(*_cases(100_000))
    (retrieval,) = milliseconds(lambda: library.nearest(library.similarities(X[:1])))
    theirs = 1000 / loop
    speed = f"{ours:.0f}, against {theirs:.0f} for `cross_val_score`: {ours / theirs:.0f}×"
    rows = [["Weighting 676 × 74 cases", f"{seconds:.1f} s"], ["Evaluations a second", speed]]
    rows.append(["Retrieval from 100,000 cases", f"{retrieval:.0f} ms"])
    table(["Case matching", "Result"], rows)
