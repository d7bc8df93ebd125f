"""What an uploaded file's page shows before anything is stored."""

from collections import Counter
from dataclasses import asdict
from datetime import date
from typing import Any, TypedDict

from diary.imports import identities, storing
from diary.imports.contents import Contents
from diary.imports.errors import Question
from diary.models import Import

MOST_BAD_ROWS = 100
MOST_DRUGS = 40
SAMPLE_FIELDS = (
    *("kind", "date", "start", "end", "headache", "intensity"),
    *("bleeding", "drug", "amount", "acute_medication"),
)


class DaysBetween(TypedDict):
    """The days that a list of attacks leaves out. The dates are in ISO format."""

    first: str
    last: str
    days: int


class Preview(TypedDict, total=False):
    """What `Import.preview` holds. It has `counts` only if the file can be stored as it is."""

    layout: str
    columns: list[dict[str, str]]  # Each is a `Column`.
    drugs: list[str]  # Those that the catalogue lacks.
    zones: list[str]  # Those assumed for times with no offset.
    problem: str
    question: str  # The answer that would solve the problem.
    mismatches: list[identities.Mismatch]
    patients: list[str]  # References.
    people: list[str]
    counts: Counter[str]
    sample: list[dict[str, Any]]
    between: DaysBetween | None
    notes: list[str]
    bad_rows: list[str]
    bad_row_count: int


def of_layout(contents: Contents) -> Preview:
    """Describes how the file was read, even if that failed."""
    return Preview(
        layout=contents.layout,
        columns=[asdict(column) for column in contents.columns],
        drugs=[name for name, _ in contents.unknown_drugs.most_common(MOST_DRUGS)],
        zones=sorted(contents.assumed_zones),
    )


def of_question(source: Import, contents: Contents, question: Question) -> Preview:
    """Describes what must be answered first. Only staff see who else has a reference."""
    preview = Preview(question=question.answer, problem=question.text)
    if isinstance(question, identities.MismatchError) and not source.by_patient:
        preview |= Preview(mismatches=question.mismatches, patients=list(contents.diaries))
    return preview


def of_contents(source: Import, contents: Contents) -> Preview:
    """Describes what storing the file would add."""
    counts, sample = storing.preview(source.clinic, contents)
    preview = Preview(
        counts=counts,
        sample=[
            {"patient": reference} | {name: getattr(entry, name, None) for name in SAMPLE_FIELDS}
            for reference, entry in sample
        ],
        between=_between(contents.between) if contents.between else None,
        notes=contents.notes,
        bad_rows=contents.bad_rows[:MOST_BAD_ROWS],
        bad_row_count=len(contents.bad_rows),
        patients=list(contents.diaries),
    )
    if not source.by_patient:
        preview["people"] = identities.destinations(source.clinic, contents)
    return preview


def _between(days: Counter[date]) -> DaysBetween:
    return DaysBetween(first=str(min(days)), last=str(max(days)), days=days.total())
