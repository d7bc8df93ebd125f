from collections.abc import Mapping, Sequence
from typing import Any

from clinic.prediction import figures as models
from clinic.prediction.reports import section
from clinic.prediction.reports.section import Section, auroc_and_brier, number, with_interval
from clinic.treatments.rules import predictors
from clinic.treatments.rules.outcomes import LABELS

STAGES = {"first": "First cycle", "later": "Later cycles"}
NAMES = {
    "best": "Best candidate",
    "logistic": "Logistic regression",
    "ibk+sa": "The paper’s annealed neighbours",
    "baseline": "The clinic’s rate",
}
TUNED = "The tuned score is on rows that the search saw. It is not accuracy."

Report = Mapping[str, Any]


def sections(report: Report) -> list[Section]:
    if not report:
        return []
    rows = [
        [title, observed(report[stage]["observed"]), report[stage]["reason"] or "In use"]
        for stage, title in STAGES.items()
    ]
    found = [
        Section(
            "Response to BoNT-A",
            f"A response is {LABELS[report['label']]}.",
            [["Model", "Observed rate", "Status"], *rows],
            wide=True,
        )
    ]
    for stage, title in STAGES.items():
        part = report[stage]
        if "methods" in part:
            named = {NAMES[name]: figures for name, figures in part["methods"].items()}
            found.append(comparison(f"{title}: on unseen patients", named))
        if part["served"]:
            groups = [
                group | {"group": predictors.name(group["group"])} for group in part["importance"]
            ]
            edges = [
                edge | {end: predictors.name(edge[end]) for end in ("parent", "feature")}
                for edge in part["consensus"]
            ]
            found += [
                section.importance(
                    groups,
                    f"{title}: PFI",
                    f"On held-out cycles, with 95% intervals. The model averages: {'; '.join(part['members'])}.",
                ),
                consensus(f"{title}: consensus tree", edges),
            ]
    return found


def observed(found: Report) -> str:
    if not found["cycles"]:
        return "No outcome is known yet"
    low, high = found["interval"]
    patients = f"{found['patients']:,} patient{'s' * (found['patients'] > 1)}"
    cycles = f"{found['cycles']:,} cycles of " * (found["cycles"] > found["patients"])
    return f"{found['rate']:.0%} (95% interval {low:.0%} to {high:.0%}), in {cycles}{patients}"


def comparison(title: str, methods: Mapping[str, Report]) -> Section:
    rows = [
        [
            name,
            *auroc_and_brier(found),
            with_interval(found["accuracy"], found["accuracy_interval"]),
            number(found["tuned_accuracy"]),
        ]
        for name, found in methods.items()
    ]
    return Section(
        title, TUNED, [["Method", "AUROC", "Brier", "Accuracy", "Tuned score"], *rows], wide=True
    )


def consensus(title: str, edges: Sequence[Report]) -> Section:
    rows = [
        [edge["level"] + 1, edge["parent"] or "–", edge["feature"], edge["count"]] for edge in edges
    ]
    text = "The commonest splits in 800 random trees, from the root on the left. It describes, and does not predict."
    return Section(title, text, [["Level", "Below", "Feature", "Count"], *rows], models.tree(edges))
