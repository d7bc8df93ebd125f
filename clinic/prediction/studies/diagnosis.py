from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from clinic.prediction.reports import diagnosis as report
from clinic.prediction.reports import section
from clinic.prediction.reports.section import Section
from clinic.prediction.studies.case_files import CaseFile
from clinic.prediction.studies.result import Result
from diary.imports.errors import FileError
from ml import diagnosis
from ml.cases import CrossValidation, identities
from ml.explanation import permutation_importance
from ml.lifecycle import Progress

REPEATS = 2
MIN_CASES = 5  # One for each fold.


@threadpool_limits.wrap(1)
def run(file: Path, progress: Progress, options: dict[str, Any]) -> Result:
    cases, method = CaseFile(file, options["target"]), options["method"]
    asked = cases.like(options["predict"]) if options["predict"] else None
    X, y, counts = _without_rare_classes(cases)
    chosen = "best" if method == "all" else method

    found = {}
    for name in (
        diagnosis.METHODS if method == "all" else dict.fromkeys((chosen, "logistic", "baseline"))
    ):
        progress(f"Validating: {name}")
        found[name] = CrossValidation(
            diagnosis.METHODS[name](), X, y, identities(X), REPEATS, options["seed"] or 0
        )
    metrics = {name: validation.metrics() for name, validation in found.items()}
    summary = {
        "method": chosen,
        "beats_baseline": found[chosen].beats(found["baseline"]),
        "validated": metrics[chosen],
        "baseline": metrics["baseline"],
        "methods": metrics,
        "rows": len(y),
        "without_target": cases.without_target,
        "not_assessed": sorted(counts.keys() - set(y)),
    }
    rows = [[name, *report.scores(figures)] for name, figures in metrics.items()]
    sections = [
        Section(
            "Five folds, twice, with identical rows kept together",
            table=[["Method", "Accuracy", "Macro F1", "Brier"], *rows],
            wide=True,
        ),
        report.by_class(chosen, metrics[chosen], counts),
    ]
    if options["report"]:
        groups = permutation_importance(
            found[chosen].held_out, {name: [name] for name in X.columns}, 200
        )
        sections.append(section.importance(groups[:12], f"{chosen}: PFI", "On held-out rows."))
        classes = found[chosen].classes
        errors = [
            [name, *row] for name, row in zip(classes, metrics[chosen]["confusion"], strict=True)
        ]
        sections.append(
            Section(
                "Confusion matrix, over both repeats",
                table=[["True class", *classes], *errors],
                wide=True,
            )
        )

    verdict = f"“{chosen}” {'beats' if summary['beats_baseline'] else 'does not clearly beat'} the share of each class."
    result = Result(
        "Diagnosis",
        [f"{len(y):,} rows and {X.shape[1]} columns.", *cases.notes, verdict],
        summary,
        sections,
    )
    if asked is not None:
        result.predictions = {
            "prediction": diagnosis.METHODS[chosen]().fit(X, y).predict(asked).tolist()
        }
    return result


def _without_rare_classes(cases: CaseFile) -> tuple[pd.DataFrame, np.ndarray, dict[str, int]]:
    distinct = pd.Series(identities(cases.X)).groupby(cases.y).nunique()
    counts = dict(Counter(cases.y.tolist()).most_common())
    # With few columns most rows are identical, so a large class is never rare.
    enough = [
        name
        for name, count in counts.items()
        if distinct[name] >= MIN_CASES or count >= 4 * MIN_CASES
    ]
    if len(enough) < 2:
        listed = ", ".join(f"{name}: {count}" for name, count in list(counts.items())[:8])
        raise FileError(
            f"Validation needs two classes with {MIN_CASES} different rows each. The file has {listed}."
        )
    if rare := [name for name in counts if name not in enough]:
        cases.notes.append(
            f"Not assessed, with under {MIN_CASES} different rows: {', '.join(rare)}."
        )
    kept = np.isin(cases.y, enough)
    return cases.X[kept], cases.y[kept], counts


METHODS = dict.fromkeys([*diagnosis.METHODS, "all"], run)
