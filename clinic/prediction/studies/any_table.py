"""Any table of cases, for `study`. Each column is read as numbers or as categories."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, BinaryIO, NamedTuple

from diary.imports.errors import FileError
from diary.imports.reading import cells
from diary.imports.reading.table import Table, plain_heading

MAX_COLUMNS = 500
NUMERIC_SHARE = 0.8  # In such a column, the odd word is a mistake and not a category.
GAPS = cells.MISSING - {"none", "unknown"}  # Those two can be answers.
IDENTIFIERS = re.compile(
    r"(patient|subject|case|record|row)?( ?(id|no|number|names?))?|unnamed \d+|index"
)
PEOPLE = ("patient", "patient id", "subject", "subject id", "id")

_number = cells.number(-(10**15), 10**15)


class Columns(NamedTuple):
    values: dict[str, list[Any]]  # By plain heading. None is a gap.
    is_numeric: dict[str, bool]
    target: list[str | None]
    left_out: list[str]
    people: list[str]  # From a column that identifies the patient, if there is one.


def read(file: BinaryIO, target: str) -> Columns:
    name = plain_heading(target)
    table = Table(file, {name: (name,)}, needs=name, every_column=True)
    if len(table.columns) > MAX_COLUMNS:
        raise FileError(f"There are over {MAX_COLUMNS} columns.")
    rows = list(table)
    labels = _labels([row[name] for _, row in rows])
    kinds, left_out = {}, []
    for column in table.columns.keys() - {name}:
        given = [row[column] for _, row in rows if row[column].casefold() not in GAPS]
        numeric = sum(map(_is_number, given)) >= NUMERIC_SHARE * len(given)
        if (
            IDENTIFIERS.fullmatch(column)
            or not given
            or (not numeric and len(set(given)) == len(given) > 10)
        ):
            left_out.append(table.heading(column))
        else:
            kinds[column] = numeric
    kinds = {column: kinds[column] for column in table.columns if column in kinds}
    who = next((column for column in PEOPLE if column in table.columns), None)
    people = [row[who] or f"row {number}" for number, row in rows] if who else []
    return Columns(_values(table, rows, kinds), kinds, labels, sorted(left_out), people)


def read_like(file: BinaryIO, is_numeric: Mapping[str, bool]) -> dict[str, list[Any]]:
    """Another file with the same columns."""
    table = Table(file, {name: (name,) for name in is_numeric}, needs=next(iter(is_numeric)))
    if missing := [name for name in is_numeric if name not in table.columns]:
        raise FileError(f"These columns are missing: {', '.join(missing)}.")
    return _values(table, list(table), is_numeric)


def _labels(texts: list[str]) -> list[str | None]:
    """Each class in its commonest spelling, so that one stray cell does not rename it."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        spellings[_category(text)][re.sub(r"^(\d+)[.,]0+$", r"\1", text)] += 1
    names = {category: seen.most_common(1)[0][0] for category, seen in spellings.items()}
    return [None if text.casefold() in GAPS else names[_category(text)] for text in texts]


def _values(
    table: Table, rows: list[tuple[int, dict[str, str]]], kinds: Mapping[str, bool]
) -> dict[str, list[Any]]:
    values: dict[str, list[Any]] = {column: [] for column in kinds}
    problems = []
    for number, row in rows:
        for column, numeric in kinds.items():
            text = row[column]
            if text.casefold() in (cells.MISSING if numeric else GAPS):
                values[column].append(None)
            elif numeric and not _is_number(text):
                problems.append(
                    table.problem(
                        number, column, text, "is not a number, as the rest of the column is"
                    )
                )
            else:
                values[column].append(_number(text) if numeric else _category(text))
    if problems or not rows:
        raise FileError(*problems or ["The file has no rows."])
    return values


def _is_number(text: str) -> bool:
    try:
        _number(text)
    except ValueError:
        return False
    return True


def _category(text: str) -> str:
    return f"{_number(text):g}" if _is_number(text) else " ".join(text.casefold().split())
