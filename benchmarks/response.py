"""The response models: honesty on noise, accuracy on a real trial, and the speed of annealing."""

import time
from argparse import Namespace

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_score
from threadpoolctl import threadpool_limits

from benchmarks.harness import milliseconds, table
from clinic.prediction.studies import response as study
from clinic.prediction.studies.result import Options
from ml.lifecycle import quiet
from ml.papers.response.classifiers import CLASSIFIERS
from ml.papers.response.methods import Categories, PaperClassifier
from ml.response.training import train

STEPS = 2_000_000


@threadpool_limits.wrap(1)
def run(options: Namespace) -> None:
    _speed()
    if options.data:
        asked = Options(method="best", target="response")
        result = study.run(options.data / "acupuncture_trial.csv", quiet, asked)
        header, *rows = result.sections[0].table
        print()
        table(header, rows)


def noise(rows: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 52))).add_prefix("x")
    return X, random.integers(2, size=rows)


def _speed() -> None:
    X, y = noise(76, 0)
    start = time.perf_counter()
    PaperClassifier("ibk", "sa", STEPS).fit(X, y)
    seconds, rows = time.perf_counter() - start, Categories().fit_transform(X)
    (loop,) = milliseconds(lambda: cross_val_score(CLASSIFIERS["ibk"], rows, y, cv=10))

    X, y = noise(1500, 1)
    cycles = pd.DataFrame({"person": np.arange(1500) % 500, "responded": X["x0"] + y > 0.5})
    cycles["stage"] = ["first"] * 500 + ["later"] * 1000
    start = time.perf_counter()
    train(cycles, X, pd.DataFrame({"label": ["days_30"]}))
    ours, theirs = STEPS / seconds, 1000 / loop
    speed = f"{ours:,.0f}, against {theirs:.0f} for `cross_val_score`: {ours / theirs:,.0f}×"
    table(
        ["Response", "Result"],
        [
            ["Two million steps at 76 × 52", f"{seconds:.0f} s"],
            ["Steps a second", speed],
            ["Training on 500 patients, 1,500 cycles", f"{time.perf_counter() - start:.0f} s"],
        ],
    )
