"""Diaries to import, from a table with one row per patient and day."""

from datetime import date, timedelta
from typing import Any

from diary.imports.contents import Contents, Diary, check_date
from diary.imports.errors import Question
from diary.imports.formats import day_rows
from diary.imports.formats.day_rows import ANSWERS, DayRows
from diary.imports.reading import cells, dates, medicines
from diary.imports.reading.table import Table
from diary.rules.days import contradiction

DATED, NUMBERED = "A table of days", "A table of numbered days"
STUDY_ARMS = {"none", "reduced", "continuing"}  # What one published file means by "medication".


def recognises(table: Table) -> bool:
    has_spans = not {"start", "start time", "end", "end time"}.isdisjoint(table.keys)
    return "headache" in table.columns or ("migraine" in table.columns and not has_spans)


def read(table: Table, contents: Contents) -> None:
    contents.layout = DATED if "date" in table.columns else NUMBERED
    if "medication" in table.columns and _lists_study_arms(table):
        del table.columns["medication"]
    extra = {"medication": lambda text: medicines.read(text, contents), "notes": cells.note}
    found = day_rows.parse(table, contents.answers.date_order, extra, contents.bad_row)
    last_day = None if found.has_dates else contents.answers.last_day
    if not found.has_dates and not last_day:
        raise Question(
            "last_day",
            f"There is no “date” column. If “{table.heading('day_number')}” holds day numbers, "
            "on which date does each patient’s last row fall?",
        )
    contents.notes += found.notes
    unsaid = sum(
        row.get("migraine") is False and row.keys().isdisjoint(("headache", "intensity", "hours"))
        for row in found.rows
    )
    if unsaid:
        contents.notes.append(
            f"Days with no migraine, on which another headache stays unknown: {unsaid:,}. If “no” "
            f"means no headache at all, map “{table.heading('migraine')}” to headache."
        )
    contents.simulated = any(row.get("simulated") for row in found.rows)
    for reference in found.by_patient:
        day_zero = last_day - timedelta(found.last[reference]) if last_day else None
        _add_diary(found, reference, day_zero, contents)


def _lists_study_arms(table: Table) -> bool:
    values = set()
    for _, row in table.rows(lambda problem: None):
        values.add(row["medication"].casefold())
        if not values <= STUDY_ARMS | cells.MISSING:
            return False
    return bool(values - cells.MISSING)


def _add_diary(found: DayRows, reference: str, day_zero: date | None, contents: Contents) -> None:
    diary, zone = contents.diaries[reference], contents.zone_of(reference)
    diary.lists_attacks = reference in found.attack_lists
    if day_zero and found.counts_from_treatment:
        diary.details["treatment_started_on"] = day_zero
    for when, row in sorted(found.by_patient[reference].items()):
        day = day_zero + timedelta(when) if day_zero else when
        try:
            _check(day, row, diary)
        except ValueError as error:
            contents.bad_row(f"Row {row['row']}: {error}.")
            continue
        answers = {name: row[name] for name in ANSWERS if name in row}
        if "headache" not in answers and (answers.get("intensity") or answers.get("hours")):
            answers["headache"] = True
        elif answers.get("intensity") == 0 and not answers.get("migraine"):
            answers.setdefault("headache", False)
        elif "headache" not in answers:
            diary.unsure.add(day)
        if row.get("notes"):
            answers["notes"] = row["notes"]
        doses, taken = row.get("medication", ((), None))
        if doses:
            diary.add_doses(dates.noon(day, zone), doses)
        if taken is not None:
            answers.setdefault("acute_medication", taken)
        if answers.keys() - {"air_quality"}:
            answers["attacks_only"] = row.get("checked_in") is False
            diary.days[day] = answers


def _check(day: date, row: dict[str, Any], diary: Diary) -> None:
    check_date(day)
    if name := contradiction(row):
        raise ValueError(f"it says no headache, but gives {name}")
    for name in ("sex", "headache_type"):
        if name in row and diary.details.setdefault(name, row[name]) != row[name]:
            raise ValueError(f"the {name.replace('_', ' ')} differs from this patient's other rows")
    if "age" in row:
        year = diary.details.get("treatment_started_on", day).year
        diary.details.setdefault("birth_year", year - int(row["age"]))
