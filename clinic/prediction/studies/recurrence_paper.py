"""The paper's protocol, beside the same classifiers on unseen patients."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support, roc_curve

from clinic.prediction import figures
from clinic.prediction.reports import section
from clinic.prediction.reports.section import Section, number
from clinic.prediction.studies.diary_files import DiaryFile
from clinic.prediction.studies.result import Result
from diary.imports.errors import FileError
from diary.imports.reading import cells
from ml import recurrence, validation
from ml.explanation import HeldOut, permutation_importance
from ml.lifecycle import Progress
from ml.recurrence import paper, training

PROTOCOLS = ("As published", "Unseen patients")
# Categories are numbered in alphabetical order, as the paper's label encoding does.
EXTRA = {
    "dos": cells.number(0, 100_000),
    "medication": cells.one_of({0: ["continuing"], 1: ["none"], 2: ["reduced"]}),
}
NEEDED = {"day_number": "time", "headache_type": "hatype", "air_quality": "airq"} | {
    name: name for name in ("dos", "age", "medication", "sex")
}
GROUPS = {f"“{name}”": [name] for name in paper.FEATURES}

Scored = tuple[np.ndarray, np.ndarray]  # Outcomes, and probabilities.


def run(file: Path, progress: Progress, options: dict[str, Any]) -> Result:
    diaries, search = read(file, options), options["search"]
    rows = encoded(diaries.usable_days())
    y, who = rows["headache"].to_numpy(int), rows["patient"].to_numpy()
    if shortage := training.shortage(y, who):
        raise FileError(shortage)
    asked = options["predict"] and encoded(read(options["predict"], options, "patient").rows)
    # The six that are not in the ensemble take most of the time, and --predict does not show them.
    names = (
        list(paper.classifiers())
        if options["report"] or not options["predict"]
        else list(paper.MEMBERS)
    )

    splits = []
    for seed in paper.SEEDS:
        progress(f"Published protocol: seed {seed + 1} of {len(paper.SEEDS)}")
        splits.append(paper.published(rows, seed, paper.MEMBERS if seed else names, search))
    seeds = [validation.auroc(truth, fitted.probability(X)) or 0 for fitted, X, truth in splits]
    unseen, folds = paper.unseen(rows, names, search, options["seed"], progress)

    fitted, X, truth = splits[0]
    scored = {
        name: ((truth, fitted.probability(X, name)), (y, unseen[name].to_numpy()))
        for name in (*names, paper.ENSEMBLE)
    }
    summary = _summary(diaries, rows, seeds, scored, options["seed"])
    sections = [_comparison(summary["classifiers"])]
    if options["report"]:
        progress("Measuring importance")
        sections.append(
            section.importance(
                permutation_importance(folds, GROUPS), "Ensemble: PFI on unseen patients", ""
            )
        )
        for name in reversed(scored):
            fold = HeldOut(partial(fitted.probability, name=name), X, truth, np.arange(len(truth)))
            importance = section.importance(
                permutation_importance([fold], GROUPS), f"{name}: PFI as published", ""
            )
            sections += [*_curves_and_errors(name, scored[name]), importance]

    result = Result(
        "Recurrence, by the paper’s method", [*diaries.notes, *_notes(summary)], summary, sections
    )
    if options["predict"]:
        model, X = paper.fit_and_scale(rows, asked, search=search)
        result.predictions = {"probability": model.probability(X).round(6).tolist()}
    return result


def read(path: Path, options: dict[str, Any], needs: str = "headache") -> DiaryFile:
    file = DiaryFile(path, options["date_order"], EXTRA, needs)
    file.require(NEEDED, "The paper’s method")
    return file


def encoded(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(
        time=rows["day"],
        airq=rows["air_quality"],
        hatype=rows["headache_type"].map({"aura": 0, "mixed": 1, "no_aura": 2}),
        sex=rows["sex"].map({"female": 0, "male": 1, "other": 2}),
    )


def _summary(
    diaries: DiaryFile,
    rows: pd.DataFrame,
    seeds: list[float],
    scored: dict[str, tuple[Scored, Scored]],
    seed: int | None,
) -> dict[str, Any]:
    after_time, cleaned = paper.without_outliers(rows)
    validated = validation.metrics(*scored[paper.ENSEMBLE][1], rows["patient"].to_numpy())
    X = training.examples(diaries.days, diaries.patients)[1]
    rate = training.probabilities(training.held_out(recurrence.RunningRate(), X, seed), X)
    baseline = validation.metrics(X["headache"].to_numpy(int), rate, X["patient"].to_numpy())
    return {
        "method": "paper",
        "beats_baseline": validated["brier"] < baseline["brier"],
        "validated": validated,
        "baseline": baseline,
        "published": {"auroc": float(np.mean(seeds)), "auroc_by_seed": seeds},
        "row_counts": {
            "without_duplicates": len(rows),
            "after_time_filter": len(after_time),
            "after_airq_filter": len(cleaned),
            "yes": int(cleaned["headache"].sum()),
            "no": int((cleaned["headache"] == 0).sum()),
        },
        "classifiers": {
            name: dict(zip(("published", "unseen"), map(_figures, pair), strict=True))
            for name, pair in scored.items()
        },
    }


def _figures(scored: Scored) -> dict[str, Any]:
    y, said = scored[0], scored[1] >= 0.5
    averages = precision_recall_fscore_support(y, said, average="macro", zero_division=0)[:3]
    return {
        "accuracy": float(np.mean(said == y)),
        **dict(zip(("precision", "recall", "f1"), map(float, averages), strict=True)),
        "auroc": validation.auroc(*scored),
    }


def _notes(summary: dict[str, Any]) -> list[str]:
    counts = summary["row_counts"]
    return [
        "Rows: {without_duplicates:,}, then {after_time_filter:,} after the IQR filter on time, and "
        "{after_airq_filter:,} after that on airq ({yes:,} yes, {no:,} no).".format(**counts),
        f"The ensemble’s AUROC is {summary['published']['auroc']:.3f} as published (mean of five seeds), "
        f"and {summary['validated']['auroc']:.3f} on unseen patients. Their own running rate reaches "
        f"{summary['baseline']['auroc']:.3f}.",
        "The published protocol oversamples before it splits, and tests on patients whom it trained on.",
        *(
            []
            if "XGBoost" in paper.classifiers()
            else ["XGBoost is left out. Install the `xgboost` extra to add it."]
        ),
    ]


def _comparison(classifiers: dict[str, Any]) -> Section:
    header = [
        "Classifier",
        "Accuracy",
        "Precision",
        "Recall",
        "F1",
        "AUROC",
        "Unseen: accuracy",
        "Unseen: AUROC",
    ]
    rows = [
        [
            name,
            *map(
                number,
                [*both["published"].values(), both["unseen"]["accuracy"], both["unseen"]["auroc"]],
            ),
        ]
        for name, both in classifiers.items()
    ]
    return Section(
        "As published (first seed), and on unseen patients", table=[header, *rows], wide=True
    )


def _curves_and_errors(name: str, pair: tuple[Scored, Scored]) -> list[Section]:
    both = dict(zip(PROTOCOLS, pair, strict=True))
    lines = {
        protocol: tuple(axis.round(3).tolist() for axis in roc_curve(*scored)[:2])
        for protocol, scored in both.items()
    }
    areas = [[protocol, number(validation.auroc(*scored))] for protocol, scored in both.items()]
    errors = [
        [f"{protocol}: {truth}", *counts]
        for protocol, (y, probabilities) in both.items()
        for truth, counts in zip(
            ("no headache", "headache"),
            confusion_matrix(y, probabilities >= 0.5).tolist(),
            strict=True,
        )
    ]
    curves = figures.curves(lines, "False positives", "True positives")
    return [
        Section(f"{name}: ROC curves", table=[["Protocol", "AUROC"], *areas], figure=curves),
        Section(
            f"{name}: confusion matrices", table=[["What happened", "Said no", "Said yes"], *errors]
        ),
    ]
