"""Response methods on cohorts of pure noise, where an honest AUROC is 0.5. Takes minutes."""

from argparse import Namespace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.harness import table
from benchmarks.response import noise
from ml.papers.response.methods import LEARNERS, METHODS
from ml.response import evaluation

COHORTS = {"best": 100, "ibk+sa": 10, "naive-bayes+cfs": 10, "naive-bayes+chi2": 10}
COHORTS |= dict.fromkeys(LEARNERS, 5)


@threadpool_limits.wrap(1)
def run(options: Namespace) -> None:
    table(
        ["Method", "Mean AUROC", "Beat the baseline"], [on_noise(*row) for row in COHORTS.items()]
    )


def on_noise(method: str, cohorts: int) -> list[str]:
    figures, wins = [], 0
    for seed in range(cohorts):
        X, y = noise(100, 1000 + seed)
        found, baseline = (
            evaluation.validate(METHODS[name], X, y, np.arange(100))
            for name in (method, "baseline")
        )
        figures.append(found.scores()["auroc"] or np.nan)
        wins += found.beats(baseline)
    return [method, f"{np.mean(figures):.3f}", f"{wins} of {cohorts}"]
