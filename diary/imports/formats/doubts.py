"""Columns that would change a table's meaning if they were misread, so the user is asked."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from diary.imports.errors import Question
from diary.imports.reading import cells
from diary.imports.reading.table import Table

PEOPLE = re.compile(
    r"((patient|full|first|last|family) )?name|surname|initials|person|participant|mrn|reference|id"
    r"|(hospital|patient|pt|nhs|chi|medical record|participant|subject|study) (no|nr|number|id|code)"
)
SIGNS_OF_HEADACHE = {"intensity", "medication", "symptoms", "triggers", "side"}
LENGTHS = {"end", "end_date", "duration", "hours", "minutes"}


def ask_about_patients(table: Table) -> None:
    if "patient" in table.columns:
        place = table.columns["patient"]
        numbers = [row["patient"] for _, row in islice(table.filled_rows(lambda problem: None), 9)]
        counts_up = len(numbers) > 2 and numbers == [str(n + 1) for n in range(len(numbers))]
        if counts_up and table.keys[place] == "id" and "id" not in table.chosen:
            raise Question(
                "columns",
                f"Does “{table.headings[place]}” name the patient, or only number the rows?",
            )
        return
    for key, heading, values in _unread(table):
        numbers_rows = key == "id" and all(value.isdecimal() or len(value) > 20 for value in values)
        if PEOPLE.fullmatch(key) and len(values) > 1 and not numbers_rows:
            raise Question("columns", f"Does “{heading}” say which patient each row is about?")


def ask_about_headaches(table: Table) -> None:
    """Asks about a column that may say “no headache”, since every row would become an attack."""
    if not table.columns.keys() & {"date", "start"}:
        return
    for key, heading, values in _unread(table):
        says_no = False
        with suppress(ValueError):
            says_no = False in {cells.flag(value) for value in values}
        is_likely = says_no and ("headache" in key or LENGTHS.isdisjoint(table.columns))
        if is_likely or SIGNS_OF_HEADACHE.isdisjoint(table.columns):
            raise Question(
                "columns",
                f"There is no “headache” column. Does “{heading}” say whether there was one? "
                "If it is left out, every row is read as an attack.",
            )


def _unread(table: Table) -> Iterator[tuple[str, str, set[str]]]:
    """Yields each unread column's key, heading and values, unless the user has left it out."""
    for place, values in table.examples().items():
        if place not in table.columns.values() and table.keys[place] not in table.chosen:
            yield table.keys[place], table.headings[place], values
