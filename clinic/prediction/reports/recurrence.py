from collections.abc import Mapping
from typing import Any

from clinic.prediction import figures as models
from clinic.prediction.reports import section
from clinic.prediction.reports.section import Section, auroc_and_brier, number

METHODS = {
    "ensemble": "Ensemble",
    "running_rate": "Own running rate",
    "current": "The version then in use",
}
CHANCES = {"chronic": "Reaching 15 days", "relapse": "Losing a response"}
TOO_FEW = "No figures are given from fewer than five patients."

Report = Mapping[str, Any]


def sections(report: Report) -> list[Section]:
    if not report:
        return []
    if report["metrics"]["running_rate"]["brier"] is None:
        return [Section("Validation", TOO_FEW, wide=True)]
    return [
        _validation(report),
        _calibration(report),
        *importance(report),
        _subgroups(report),
        _outlook(report),
    ]


def importance(report: Report) -> list[Section]:
    text = "Permutation feature importance (PFI) on held-out patients, with 95% intervals. It does not show causes."
    groups = report.get("importance")
    return [section.importance(groups, "What the model relies on", text)] if groups else []


def _validation(report: Report) -> Section:
    header = [
        "On unseen patients",
        "AUROC",
        "Brier",
        "Within a patient",
        "Accuracy",
        "Calibration slope",
    ]
    rows = [
        [
            name,
            *auroc_and_brier(figures),
            *(
                number(figures[key], 2)
                for key in ("within_patient_auroc", "accuracy", "calibration_slope")
            ),
        ]
        for method, name in METHODS.items()
        if (figures := report["metrics"].get(method))
    ]
    text = (
        "Five folds of patients, each day forecast from that patient’s earlier days, with 95% "
        "intervals. A lower Brier score is better. Most of the AUROC comes from telling patients "
        "apart, so a risk says how often someone has headaches lately more than which day one will come."
    )
    return Section("Validation", text, [header, *rows], wide=True)


def _calibration(report: Report) -> Section:
    bins = report["calibration"]
    rows = [
        [f"{row['predicted']:.0%}", f"{row['observed']:.0%}", f"{row['rows']:,}"] for row in bins
    ]
    text = "Held-out days in ten groups. On the diagonal, a risk of 70% comes true on 70% of days."
    return Section(
        "Calibration", text, [["Forecast", "Happened", "Days"], *rows], models.calibration(bins)
    )


def _subgroups(report: Report) -> Section:
    rows = [[row["group"], row["patients"], *auroc_and_brier(row)] for row in report["subgroups"]]
    if not rows:
        return Section("By sex and age", "Neither is recorded.", wide=True)
    text = "A group of fewer than five patients is not scored."
    return Section(
        "By sex and age", text, [["Group", "Patients", "AUROC", "Brier"], *rows], wide=True
    )


def _outlook(report: Report) -> Section:
    rows = []
    for outlook in report["outlook"]:
        name, figures = f"Headache days in {outlook['horizon']}", "–"
        verdict = outlook["withheld"]
        if "error" in outlook:
            is_plain = outlook["error"] >= outlook["baseline_error"]
            served, other = sorted((outlook["error"], outlook["baseline_error"]))
            unused = "regression" if is_plain else "running rate"
            figures = (
                f"Off by {served:.2f} days, against {other:.2f} for the {unused}. "
                f"The interval covered {outlook['coverage']:.0%} of {outlook['windows']:,} windows."
            )
            verdict = verdict or "Validated" + ", with the running rate as its centre" * is_plain
        rows.append([name, figures, verdict])
        for key, chance in outlook["chances"].items():
            figures = (
                f"Brier {chance['brier']:.3f}, against {chance['baseline_brier']:.3f} for the overall rate. "
                f"Forecast {chance['predicted']:.0%}, happened {chance['observed']:.0%}."
                if "brier" in chance
                else "–"
            )
            rows.append(
                [CHANCES[key], figures, outlook["withheld"] or chance["withheld"] or "Validated"]
            )
    text = "Each figure is shown only once it has validated here, at its own horizon."
    return Section("Outlook", text, [["Figure", "On unseen patients", "Status"], *rows], wide=True)
