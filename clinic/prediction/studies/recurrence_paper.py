"""The paper's protocol, beside the same classifiers on unseen patients."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support, roc_curve

from clinic.prediction import figures
from clinic.prediction.reports import section
from clinic.prediction.reports.section import Section, number
from clinic.prediction.studies.diary_files import DiaryFile
from clinic.prediction.studies.result import Options, Result
from diary.imports.errors import FileError
from diary.imports.reading import cells
from ml.evaluation import metrics
from ml.evaluation.importance import permutation_importance
from ml.evaluation.validation import CrossValidation
from ml.lifecycle import Progress
from ml.papers import recurrence as paper
from ml.recurrence import RunningRate, training
from ml.reports import Scores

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


def run(file: Path, progress: Progress, options: Options) -> Result:
    diaries, search = read(file, options), options.search
    rows = encoded(diaries.usable_days())
    if shortage := training.shortage(rows["headache"].to_numpy(int), rows["patient"].to_numpy()):
        raise FileError(shortage)
    asked = encoded(read(options.predict, options, "patient").rows) if options.predict else None
    # The six that are not in the ensemble take most of the time, and --predict does not show them.
    names = list(paper.CLASSIFIERS if options.report or not options.predict else paper.MEMBERS)

    splits = []
    for seed in paper.SEEDS:
        progress(f"Published protocol: seed {seed + 1} of {len(paper.SEEDS)}")
        fitted = paper.MEMBERS if seed else names
        splits.append(paper.published(rows, fitted, search=search, seed=seed))
    unseen = paper.unseen(rows, names, search=search, seed=options.seed, progress=progress)
    pairs = {name: (splits[0][name], unseen[name]) for name in unseen}

    seeds = [_figures(split[paper.ENSEMBLE])["auroc"] for split in splits]
    sample, X = training.examples(diaries.days, diaries.patients)
    baseline = _scores(training.validate(RunningRate(), X=X, diaries=sample, seed=options.seed))
    validated, counts = _scores(unseen[paper.ENSEMBLE]), _row_counts(rows)
    classifiers = {
        name: {"published": _figures(a), "unseen": _figures(b)} for name, (a, b) in pairs.items()
    }
    summary = {
        "method": "paper",
        "beats_baseline": (validated["brier"] or 0) < (baseline["brier"] or 0),
        "validated": validated,
        "baseline": baseline,
        "published": {"auroc": float(np.mean(seeds)), "auroc_by_seed": seeds},
        "row_counts": counts,
        "classifiers": classifiers,
    }
    notes = [
        *diaries.notes,
        "Rows: {without_duplicates:,}, then {after_time_filter:,} after the IQR filter on time, and "
        "{after_airq_filter:,} after that on airq ({yes:,} yes, {no:,} no).".format(**counts),
        f"The ensemble’s AUROC is {np.mean(seeds):.3f} as published (mean of five seeds), and "
        f"{validated['auroc']:.3f} on unseen patients. Their own running rate reaches {baseline['auroc']:.3f}.",
        "The published protocol oversamples before it splits, and tests on patients whom it trained on.",
    ]
    if "XGBoost" not in paper.CLASSIFIERS:
        notes.append("XGBoost is left out. Install the `xgboost` extra to add it.")
    sections = [_comparison(classifiers)]
    if options.report:
        progress("Measuring importance")
        sections.append(_importance("Ensemble: PFI on unseen patients", unseen[paper.ENSEMBLE]))
        for name, pair in reversed(pairs.items()):
            sections += _curves_and_errors(name, pair)
            sections.append(_importance(f"{name}: PFI as published", pair[0]))

    result = Result("Recurrence, by the paper’s method", notes, summary, sections)
    if asked is not None:
        scaler, X, y = paper.scaled_and_balanced(rows)
        model = paper.fit_all(X, y, paper.MEMBERS, search=search)[paper.ENSEMBLE]
        y_proba = model.predict_proba(scaler.transform(asked[paper.FEATURES]))[:, 1]
        result.predictions = {"probability": y_proba.round(6).tolist()}
    return result


def read(path: Path, options: Options, needs: str = "headache") -> DiaryFile:
    file = DiaryFile(path, options.date_order, EXTRA, needs)
    file.require(NEEDED, "The paper’s method")
    return file


def encoded(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(
        time=rows["day"],
        airq=rows["air_quality"],
        hatype=rows["headache_type"].map({"aura": 0, "mixed": 1, "no_aura": 2}),
        sex=rows["sex"].map({"female": 0, "male": 1, "other": 2}),
    )


def _row_counts(rows: pd.DataFrame) -> dict[str, int]:
    after_time, cleaned = paper.without_outliers(rows)
    return {
        "without_duplicates": len(rows),
        "after_time_filter": len(after_time),
        "after_airq_filter": len(cleaned),
        "yes": int(cleaned["headache"].sum()),
        "no": int((cleaned["headache"] == 0).sum()),
    }


def _scores(held_out: CrossValidation) -> Scores:
    order = held_out.index.argsort()
    y, y_proba = held_out.y[order], held_out.y_proba[order, 1]
    return metrics.probability_scores(y, y_proba, held_out.groups[order])


def _figures(held_out: CrossValidation) -> dict[str, float]:
    """Give the figures that the paper prints."""
    y, y_pred = held_out.y, held_out.y_proba[:, 1] >= 0.5
    averages = precision_recall_fscore_support(y, y_pred, average="macro", zero_division=0)[:3]
    return {
        "accuracy": float(np.mean(y_pred == y)),
        **dict(zip(("precision", "recall", "f1"), map(float, averages), strict=True)),
        "auroc": metrics.auroc(y, held_out.y_proba[:, 1]) or 0,
    }


def _comparison(classifiers: dict[str, dict[str, dict[str, float]]]) -> Section:
    published = ["Accuracy", "Precision", "Recall", "F1", "AUROC"]
    rows = [["Classifier", *published, "Unseen: accuracy", "Unseen: AUROC"]]
    for name, both in classifiers.items():
        values = [*both["published"].values(), both["unseen"]["accuracy"], both["unseen"]["auroc"]]
        rows.append([name, *map(number, values)])
    return Section("As published (first seed), and on unseen patients", table=rows, wide=True)


def _importance(title: str, held_out: CrossValidation) -> Section:
    groups = permutation_importance(held_out, GROUPS, rows_per_fold=training.SHUFFLED_ROWS)
    return section.importance(groups, title, "")


def _curves_and_errors(name: str, pair: tuple[CrossValidation, CrossValidation]) -> list[Section]:
    lines, areas, errors = {}, [["Protocol", "AUROC"]], [["What happened", "Said no", "Said yes"]]
    for protocol, held_out in zip(PROTOCOLS, pair, strict=True):
        y, y_proba = held_out.y, held_out.y_proba[:, 1]
        false_positives, true_positives, _ = roc_curve(y, y_proba)
        lines[protocol] = false_positives.round(3).tolist(), true_positives.round(3).tolist()
        areas.append([protocol, number(metrics.auroc(y, y_proba))])
        no, yes = confusion_matrix(y, y_proba >= 0.5).tolist()
        errors += [[f"{protocol}: no headache", *no], [f"{protocol}: headache", *yes]]
    curves = figures.curves(lines, "False positives", "True positives")
    return [
        Section(f"{name}: ROC curves", table=areas, figure=curves),
        Section(f"{name}: confusion matrices", table=errors),
    ]
