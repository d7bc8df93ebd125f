"""Medication overuse (ICHD-3 8.2), counted in distinct days over one month."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date

from diary.rules import months
from diary.rules.drugs import DrugClass

SEVERAL_CLASSES = "several"
NOTICE_DAYS = 2  # How long before a threshold the patient is told.

# Days a month, and the ICHD-3 code. Gepants and ditans postdate ICHD-3, and have no threshold.
THRESHOLDS: dict[str, tuple[int, str]] = {
    DrugClass.ERGOT: (10, "8.2.1"),
    DrugClass.TRIPTAN: (10, "8.2.2"),
    DrugClass.NON_OPIOID: (15, "8.2.3"),
    DrugClass.OPIOID: (10, "8.2.4"),
    DrugClass.COMBINATION: (10, "8.2.5"),
    SEVERAL_CLASSES: (10, "8.2.6"),
    DrugClass.UNKNOWN: (10, "8.2.7"),
}


@dataclass(frozen=True)
class Use:
    """On how many days of a month a class of drug was taken, against its threshold."""

    drug_class: str
    days: int
    threshold: int | None = None
    near_threshold: bool = False
    overused: bool = False


def in_month(days: months.Days, last: date) -> list[Use]:
    """The use of each class in the 28 days that end on `last`."""
    return monthly_use(day["drug_classes"] for day in months.within(days, last))


def monthly_use(classes_by_day: Iterable[Collection[str]]) -> list[Use]:
    """Days of use for each class, and across classes where none is overused by itself."""
    days = [set(classes) for classes in classes_by_day]
    counts = Counter(drug_class for classes in days for drug_class in classes)
    uses = [_use(drug_class, count) for drug_class, count in sorted(counts.items())]
    if len(counts.keys() & THRESHOLDS) > 1 and not any(use.overused for use in uses):
        pooled = sum(not classes.isdisjoint(THRESHOLDS) for classes in days)
        uses.append(_use(SEVERAL_CLASSES, pooled))
    return uses


def _use(drug_class: str, days: int) -> Use:
    if drug_class not in THRESHOLDS:
        return Use(drug_class, days)
    limit, _ = THRESHOLDS[drug_class]
    return Use(
        drug_class, days, limit, near_threshold=days >= limit - NOTICE_DAYS, overused=days >= limit
    )
