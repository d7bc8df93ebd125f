"""A clinic's past cases: one row each, with a diagnosis and any of the intake's questions."""

import re
from collections.abc import Callable
from typing import Any, BinaryIO, NamedTuple

from clinic.diagnosis.rules.groups import CONFIRMABLE, GROUPS, group_of
from diary.imports.errors import FileError
from diary.imports.reading import cells
from diary.imports.reading.table import Table, plain_heading
from diary.rules.intake.answers import Case
from diary.rules.intake.question import Kind, Question
from diary.rules.intake.questions import QUESTIONS

HEADINGS = {
    "diagnosis": ("diagnosis", "code", "type"),
    "patient": ("patient", "patient id", "reference", "id"),
    **{
        key: (plain_heading(key), plain_heading(question.label))
        for key, question in QUESTIONS.items()
    },
}
TICKED = {key for key, question in QUESTIONS.items() if question.kind == Kind.MANY}
UNSURE = {"not sure", "unsure", *cells.MISSING}


class PastCase(NamedTuple):
    """One row of the file."""

    reference: str
    code: str
    answers: Case


def read(file: BinaryIO) -> tuple[list[PastCase], list[str]]:
    """The cases, and notes on what was left out."""
    table = Table(file, HEADINGS, needs="diagnosis")
    parsers = {key: _parser(QUESTIONS[key]) for key in table.columns if key in QUESTIONS}
    if not parsers:
        raise FileError("No column is one of the intake's questions. docs/cases.md lists them.")
    parsers["diagnosis"] = _diagnosis
    if "patient" in table.columns:
        parsers["patient"] = cells.reference

    found, problems, undiagnosed = [], [], 0
    for number, texts in table:
        row = {}
        for key, parse in parsers.items():
            is_none_of_them = key in TICKED and texts[key].casefold() == "none"
            try:
                if is_none_of_them or texts[key].casefold() not in UNSURE:
                    row[key] = parse(texts[key])
            except ValueError as error:
                problems.append(table.problem(number, key, texts[key], error))
        if "diagnosis" in row:
            found.append(PastCase(row.pop("patient", ""), row.pop("diagnosis"), row))
        else:
            undiagnosed += 1
    if problems or not found:
        raise FileError(*problems or ["No row has a diagnosis."])
    notes = [f"Left out, for having no diagnosis: {undiagnosed:,}."] if undiagnosed else []
    return found, notes + table.notes


def _parser(question: Question) -> Callable[[str], Any]:
    if question.kind == Kind.YES_NO:
        return cells.flag
    if question.kind == Kind.NUMBER:
        return cells.measure(0, question.most)
    if question.kind == Kind.TEXT:
        return str
    spellings = {
        key: [key.replace("_", " "), text.casefold()] for key, text in question.options.items()
    }
    if question.key == "sex":
        spellings |= {"female": ["female", "f"], "male": ["male", "m"]}
    one = cells.one_of(spellings)
    if question.kind == Kind.ONE:
        return one
    return lambda text: (
        []
        if text.casefold() == "none"
        else sorted({one(part) for part in re.split("[,;|]", text) if part.strip()})
    )


def _diagnosis(text: str) -> str:
    by_group = {group_of(code): code for code in ("1", "2", "3", "4.4", "4.7", "7.1", "9", "14")}
    names = {
        name: code
        for code, title in CONFIRMABLE.items()
        for name in (code, title, f"{code} {title}")
    }
    names |= {name: by_group[group] for group, title in GROUPS.items() for name in (group, title)}
    if code := {plain_heading(name): code for name, code in names.items()}.get(plain_heading(text)):
        return code
    if not (numbered := re.match(r"(?:1[0-4]|[1-9])(?:\.\d{1,2})*$", text.strip())):
        raise ValueError("is not an ICHD-3 code such as 1.1, its name, or a group such as migraine")
    parent = numbered[0]
    while parent and parent not in CONFIRMABLE:
        parent = parent.rpartition(".")[0]
    if not parent:  # Filing it under "other" unasked could teach the models that a bleed is safe.
        raise ValueError(
            "is not among the diagnoses that Cephalog records. "
            "Give the primary headache, or 14 for any other"
        )
    return parent
