from collections.abc import Mapping
from typing import Any

from clinic.diagnosis.rules.groups import GROUPS
from clinic.prediction.reports import section
from clinic.prediction.reports.section import Section, number, with_interval
from diary.rules.intake.questions import QUESTIONS

TITLES = {
    "best": "Default classifier",
    "stacked": "Stacked classifier",
    "fuzzy": "Secondary screen: fuzzy rules",
    "mlp": "Secondary screen: MLP",
    "svm": "Secondary screen: SVM",
    "cases": "Case matching",
}
SCREENS = ("fuzzy", "mlp", "svm")
COMPARED = {
    "rules": "ICHD-3 rules",
    "weighted": "Weighted matching",
    "unweighted": "Unweighted matching",
}

Report = Mapping[str, Any]


def sections(report: Report) -> list[Section]:
    if not report:
        return []
    validated = {name: report[name] for name in TITLES if "validated" in report[name]}
    rows = [
        [
            title,
            *scores(report[name].get("validated")),
            number(report[name].get("baseline", {}).get("accuracy")),
            status(report[name]),
        ]
        for name, title in TITLES.items()
    ]
    header = ["Model", "Accuracy", "Macro F1", "Brier", "Commonest class’s accuracy", "Status"]
    text = "Five folds of confirmed cases, with all tuning inside them. Firing no fuzzy rule counts as wrong."
    return [
        Section("Validation", text, [header, *rows], wide=True),
        *_comparison(report["cases"]),
        *(
            part
            for name, found in validated.items()
            for part in (
                by_class(TITLES[name], found["validated"], found["counts"]),
                importance(TITLES[name], found["importance"]),
            )
        ),
    ]


def scores(figures: Report | None) -> list[str]:
    figures = figures or {}
    accuracy = with_interval(figures.get("accuracy"), figures.get("accuracy_interval"))
    return [accuracy, number(figures.get("macro_f1")), number(figures.get("brier"))]


def status(found: Report) -> str:
    if "validated" in found:
        return (
            "In use"
            if found["served"]
            else "Not used: it did not clearly beat the share of each class."
        )
    two_largest = [*sorted(found["counts"].values(), reverse=True), 0, 0][:2]
    missing = sum(max(found["needs"] - count, 0) for count in two_largest)
    kind = "library cases" if found["library"] else "confirmed cases"
    return f"Needs at least {missing} more {kind}: {found['needs']} in each of two classes."


def not_assessed(found: Report) -> list[str]:
    return [
        f"{GROUPS[name]} ({found['needs'] - count} more needed)"
        for name, count in found["counts"].items()
        if count < found["needs"]
    ]


def by_class(title: str, figures: Report, counts: Mapping[str, int]) -> Section:
    rows = [
        [
            GROUPS.get(name, name),
            count,
            *(
                [f"{found['sensitivity']:.0%}", f"{found['specificity']:.0%}"]
                if (found := figures["classes"].get(name))
                else ["Not assessed", ""]
            ),
        ]
        for name, count in counts.items()
    ]
    return Section(
        f"{title}: by class", table=[["Class", "Cases", "Sensitivity", "Specificity"], *rows]
    )


def question_name(key: str) -> str:
    return QUESTIONS[key].label if key in QUESTIONS else key.capitalize()


def importance(title: str, groups: Any) -> Section:
    named = [group | {"group": question_name(group["group"])} for group in groups]
    return section.importance(named, f"{title}: PFI", "On held-out cases, with 95% intervals.")


def _comparison(library: Report) -> list[Section]:
    subsets = {"all": "All library cases", "probable": "Where the rules say “probable”"}
    rows = [
        [subsets[subset], found["cases"], *(scores(found[name])[0] for name in COMPARED)]
        for subset, found in library.get("comparison", {}).items()
    ]
    text = "Accuracy for migraine against tension-type. Clinicians saw the rules first, which flatters them."
    return (
        [
            Section(
                "Rules against case matching",
                text,
                [["Cases", "Count", *COMPARED.values()], *rows],
                wide=True,
            )
        ]
        if rows
        else []
    )
