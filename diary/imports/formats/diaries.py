"""Recognises a diary file's layout, and reads it. To add a layout, add a branch here."""

import io
from typing import IO

from django.utils.translation import gettext_lazy as _

from diary.imports.contents import DAYS_A_BYTE, FREE_DAYS, Column, Contents
from diary.imports.errors import FileError, Question
from diary.imports.formats import (
    apple_health,
    attack_table,
    day_rows,
    day_table,
    doubts,
    migraine_buddy,
    record_file,
)
from diary.imports.reading import archives, cells, sheets
from diary.imports.reading.table import Table, plain_heading

# What a user can map a column to, and its name on the page.
COLUMNS = {
    "patient": _("Patient"),
    "date": _("Date"),
    "start": _("Start"),
    "end": _("End"),
    "duration": _("Duration, with its unit"),
    "hours": _("Duration in hours"),
    "minutes": _("Duration in minutes"),
    "headache": _("Headache, yes or no"),
    "migraine": _("Migraine, yes or no"),
    "intensity": _("Pain, 0 to 10"),
    "medication": _("Medicines, by name"),
    "acute_medication": _("Medicine taken, yes or no"),
    "symptoms": _("Symptoms"),
    "triggers": _("Triggers"),
    "notes": _("Notes"),
    "sleep_hours": _("Hours of sleep"),
    "stress": _("Stress, 0 to 10"),
    "bleeding": _("Period, yes or no"),
}


def read(file: IO[bytes], contents: Contents) -> Contents:
    """Fills `contents` from a file of any layout. Raises FileError if it cannot."""
    if not file.seekable():  # A pipe.
        file = io.BytesIO(sheets.whole(file))
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    contents.most_days = min(contents.most_days, FREE_DAYS + DAYS_A_BYTE * size)
    _read_layout(file, size, contents)
    if contents.answers.last_day and contents.layout != day_table.NUMBERED:
        raise FileError("--last-day is for files with day numbers, but this one has dates.")
    contents.diaries = {
        reference: diary
        for reference, diary in contents.diaries.items()
        if diary.days or diary.entries or diary.staff_rows or contents.layout == record_file.LAYOUT
    }
    if not contents.diaries:
        raise FileError(*contents.bad_rows or ["The file has no rows with an answer."])
    _name_patient(contents)
    for diary in contents.diaries.values():
        between = diary.between()
        contents.between.update(between)
        # Days that stay unknown are only walked over, at about a fiftieth of the cost.
        contents.count(len(between) // (1 if contents.answers.headache_free_between else 50))
        if diary.lists_attacks and contents.answers.headache_free_between:
            for day, headache in (diary.headaches() | dict.fromkeys(between, False)).items():
                diary.days.setdefault(day, {}).update(headache=headache, attacks_only=False)
    return contents


def _read_layout(file: IO[bytes], size: int, contents: Contents) -> None:
    if archives.is_archive(file):
        with archives.opened(file) as archive:
            if not archives.is_workbook(archive):
                return apple_health.read_zip(archive, contents)
    file.seek(0)
    match archives.start_of(file).lstrip(b"\xef\xbb\xbf \t\r\n")[:1]:
        case b"<":
            return apple_health.read(file, size, contents)
        case b"{":
            return record_file.read_json(file, size, contents)
    return _read_table(file, contents)


def _read_table(file: IO[bytes], contents: Contents) -> None:
    layouts = (day_rows.HEADINGS, migraine_buddy.MigraineBuddy.headings, record_file.HEADINGS)
    known = {name: (name,) for layout in layouts for names in layout.values() for name in names}
    chosen = contents.answers.columns
    if any(plain_heading(name) in migraine_buddy.PLACES for name in chosen if chosen[name]):
        raise FileError("A patient’s location is never stored.")
    table = Table(file, known, marker=migraine_buddy.HEADER, chosen=chosen)
    table.on_progress = contents.on_progress
    if record_file.recognises(table):
        record_file.read_table(table, contents)
        return

    table.use(day_rows.HEADINGS)
    if (pain := table.columns.get("intensity")) is not None:
        # Among numbers, "None" is how Python writes a gap.
        words = {text.casefold() for text in table.examples().get(pain, ())}
        if not words.isdisjoint(cells.WORDS_FOR_PAIN):
            table.respelt[pain] = {"none": "0"}
    is_buddy = migraine_buddy.recognises(table)
    if not is_buddy and day_table.recognises(table):
        _offer_columns(table, contents)
        doubts.ask_about_patients(table)
        day_table.read(table, contents)
    else:
        layout = migraine_buddy.MigraineBuddy if is_buddy else attack_table.AttackTable
        reader, contents.layout = layout(table, contents), layout.name
        _offer_columns(table, contents)
        if not is_buddy:
            doubts.ask_about_patients(table)
            doubts.ask_about_headaches(table)
        reader.read()
    contents.notes += table.notes


def _offer_columns(table: Table, contents: Contents) -> None:
    read_as = {place: name for name, place in table.columns.items()}
    contents.columns = [
        Column(table.headings[place], min(values)[:40], read_as.get(place, ""))
        for place, values in table.examples().items()
        if table.keys[place] not in migraine_buddy.PLACES
        and read_as.get(place, "") in ("", *COLUMNS)
    ][:60]


def _name_patient(contents: Contents) -> None:
    diaries, named = contents.diaries, contents.answers.patient
    if len(diaries) > 1 and "" in diaries:
        raise FileError("Some rows name no patient, and others do. Fill in each row’s patient.")
    if named and len(diaries) > 1:
        raise FileError(f"This import is for one person, but the file has {len(diaries):,}.")
    if not named and "" in diaries:
        raise Question("patient", "The file names no patient. Whose diary is it?")
    if named:
        ((written, diary),) = diaries.items()
        contents.diaries = {named: diary}
        if written not in ("", named):
            contents.notes.append(f"The file calls this patient “{written}”.")
