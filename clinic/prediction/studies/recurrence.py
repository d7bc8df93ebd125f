from pathlib import Path

from clinic.pages import words
from clinic.prediction.reports import recurrence as report
from clinic.prediction.studies import recurrence_paper
from clinic.prediction.studies.diary_files import DiaryFile
from clinic.prediction.studies.result import Options, Result
from ml import recurrence
from ml.evaluation.metrics import SMALLEST_GROUP
from ml.lifecycle import Progress
from ml.recurrence.training import examples, train


def served(file: Path, progress: Progress, options: Options) -> Result:
    """Train and validate what a clinic with these diaries would serve."""
    diaries = DiaryFile(file, options.date_order)
    asked = options.predict and DiaryFile(options.predict, options.date_order, needs="patient")
    training = train(diaries.days, diaries.patients, progress=progress, seed=options.seed)

    metrics = training.report.get("metrics", {})
    summary: dict[str, object] = {
        "method": training.method,
        "beats_baseline": training.method != recurrence.RunningRate.method,
        "reason": training.reason,
        "patients": training.patients,
        "rows": training.rows,
        "validated": metrics.get(training.method, dict.fromkeys(("accuracy", "auroc", "brier"))),
        "baseline": metrics.get(recurrence.RunningRate.method),
        **training.report,
    }
    size = f"{words.count(training.rows, 'usable day')} of {words.count(training.patients, 'patient')}."
    if training.patients < SMALLEST_GROUP:
        size += f" {report.TOO_FEW}"
    verdict = f"Served: {report.METHODS[training.method].lower()}. {training.reason}".strip()
    notes = [size, *diaries.notes, verdict]
    result = Result("Recurrence", notes, summary, report.sections(training.report))
    if asked:
        y_proba = recurrence.predict_rows(training.model, asked.days, asked.patients)
        y_proba = y_proba[list(zip(asked.rows["patient"], asked.rows["day"], strict=True))]
        if unknown := int(y_proba.isna().sum()):
            X = examples(diaries.days, diaries.patients)[1]
            rate = recurrence.RunningRate().fit(X, X["headache"].to_numpy()).cohort_rate_
            source = "the cohort’s rate" if len(X) else "no day was usable for training"
            progress(
                f"No forecast can be made from attacks alone, so {rate:.3f} ({source}) "
                f"stands in for {words.count(unknown, 'row')}."
            )
            y_proba = y_proba.fillna(rate)
        result.predictions = {"probability": y_proba.round(6).tolist()}
    return result


METHODS = {"served": served, "paper": recurrence_paper.run}
