"""Stops a file from being merged into someone else who has the same reference."""

import re
from collections.abc import Container, Mapping
from itertools import count
from typing import Any, TypedDict

from django.utils.translation import gettext as _

from diary import search
from diary.imports.contents import Contents
from diary.imports.errors import FileError, Question
from diary.imports.formats import record_file
from diary.imports.reading import cells
from diary.models import Clinic

FIELDS = ("name", "birth_year", "sex")
AGE_TOLERANCE = 10  # Years. A table's age may have been noted long before its rows.
MOST_NAMED = 8
MOST_ASKED = 50  # At once. The rest follow when these are answered.

Details = Mapping[str, Any]


class Mismatch(TypedDict):
    """Two descriptions of whoever has a reference, and another reference that is not in use."""

    reference: str
    in_file: str
    here: str
    free_reference: str


class MismatchError(Question):
    """The file's patient differs from the one here. Only `mismatches` has their details."""

    def __init__(self, mismatches: list[Mismatch]) -> None:
        text = _(
            "This file may be about someone else: its name, year of birth or sex is not the same."
        )
        super().__init__("people", text)
        self.mismatches = mismatches


def check(clinic: Clinic, contents: Contents) -> None:
    """Gives the file's patients their new references. Asks about any who differ from ours."""
    answers = contents.answers
    ours = {row["reference"]: row for row in clinic.patients.values("reference", *FIELDS)}
    for old, new in answers.new_references.items():
        _rename(contents, old, new, ours)
    years = 0 if contents.layout == record_file.LAYOUT else AGE_TOLERANCE
    differing = [
        reference
        for reference, diary in contents.diaries.items()
        if reference in ours
        and reference not in answers.same_people
        and _differ(diary.details, ours[reference], years)
    ]
    if differing:
        taken = {cells.plain_reference(name) for name in (*ours, *contents.diaries)}
        mismatches = [
            Mismatch(
                reference=reference,
                in_file=describe(contents.diaries[reference].details),
                here=describe(ours[reference]),
                free_reference=_free_reference(reference, taken),
            )
            for reference in differing[:MOST_ASKED]
        ]
        raise MismatchError(mismatches)


def destinations(clinic: Clinic, contents: Contents) -> list[str]:
    """Says, for the first people whom the file names, which patient they become."""
    people = ((reference, diary.details) for reference, diary in contents.diaries.items())
    named = dict([person for person in people if person[1].get("name")][:MOST_NAMED])
    rows = clinic.patients.filter(reference__in=named)
    ours = {row["reference"]: describe(row) for row in rows.values("reference", *FIELDS)}
    return [
        f"{describe(details)} → patient {reference} ({ours.get(reference, 'new')})"
        for reference, details in named.items()
    ]


def describe(details: Details) -> str:
    year = details.get("birth_year")
    parts = (details.get("name") or "No name", year and f"born {year}", details.get("sex"))
    return ", ".join(filter(None, parts))


def name_words(text: str) -> set[str]:
    """Splits a name into words, without case or accents."""
    return set(re.findall(r"[^\W_]+", search.plain(text)))


def _rename(contents: Contents, old: str, new: str, ours: Mapping[str, Details]) -> None:
    if old not in contents.diaries:
        raise FileError(f"The file has no patient “{old}” to give a new reference.")
    details = contents.diaries[old].details
    # It is theirs already if the import is resumed, or repeated.
    is_taken = new in ours and describe(ours[new]) != describe(details)
    if is_taken or new in contents.diaries:
        raise FileError(f"The reference “{new}” is in use. Choose another.")
    contents.diaries[new] = contents.diaries.pop(old)
    contents.notes.append(f"The file’s patient “{old}” has the reference “{new}” here.")


def _differ(theirs: Details, ours: Details, years: int) -> bool:
    """Says whether these are two people. A blank, or an added middle name, is no difference."""
    given = {name for name in FIELDS if theirs.get(name) and ours[name]}
    if "name" in given:
        shorter, longer = sorted((name_words(theirs["name"]), name_words(ours["name"])), key=len)
        if not shorter <= longer:
            return True
    if "birth_year" in given and abs(theirs["birth_year"] - ours["birth_year"]) > years:
        return True
    return "sex" in given and theirs["sex"] != ours["sex"]


def _free_reference(reference: str, taken: Container[str]) -> str:
    candidates = (f"{reference[:58]}-{number}" for number in count(2))
    return next(name for name in candidates if cells.plain_reference(name) not in taken)
