"""A table with one row per attack, as most headache apps export. docs/import.md describes it."""

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import lru_cache
from typing import Any

from diary import spreadsheets
from diary.imports.contents import Contents, Diary, check_date
from diary.imports.errors import FileError
from diary.imports.formats import attack_times, day_rows
from diary.imports.formats.attack_times import Span
from diary.imports.reading import cells, dates, medicines
from diary.imports.reading.row import Row, reporting
from diary.imports.reading.table import Table, plain_heading
from diary.models import choices
from diary.rules.limits import LONGEST_ATTACK

SOUND = ("sensitivity to noise", "sensitivity to sound", "sound sensitivity")
SYMPTOMS = {
    "nausea": ("nausea",),
    "vomiting": ("vomiting",),
    "photophobia": ("photophobia", "sensitivity to light", "light sensitivity"),
    "phonophobia": ("phonophobia", *SOUND),
    "worse_with_activity": ("worse with activity", "worse pain if moving"),
}
# Rows under these are entries, which a good day can have too, and not the starts of attacks.
LOG_HEADINGS = ("time", "timestamp")
HEADINGS = {
    "patient": ("patient", "patient id", "patient ref", "subject"),  # Here, "id" numbers the rows.
    **{name: day_rows.HEADINGS[name] for name in ("intensity", "medication", "notes")},
    "date": (*day_rows.HEADINGS["date"], "start date", "attack date"),
    "start": ("start", "start time", "started", "started at", "onset", "began", *LOG_HEADINGS),
    "end_date": ("end date",),
    "end": ("end", "end time", "ended", "ended at", "stop", "stop time"),
    "duration": ("duration", "lasted", "length"),
    "hours": ("duration hours", "duration h", "duration hrs", "hours"),
    "minutes": ("duration minutes", "duration min", "duration mins", "minutes"),
    "start_offset": ("start utc offset min",),
    "end_offset": ("end utc offset min",),
    "amount": ("dosage", "dose"),
    "symptoms": ("symptoms",),
    "triggers": ("triggers", "trigger"),
    **{name: (name,) for name in ("side", "quality", "effect", "simulated")},
    **SYMPTOMS,
}


def _choice(options: Any, **also: list[str]) -> Callable[[str], str]:
    return cells.one_of({value: [value, *also.get(value, [])] for value in options.values})


DETAILS: dict[str, Callable[[str], Any]] = {
    "intensity": cells.pain,
    "side": _choice(choices.Side, both=["bilateral", "both sides"]),
    "quality": _choice(choices.Quality, pulsating=["throbbing", "pounding"]),
    **dict.fromkeys(SYMPTOMS, cells.flag),
}
_effect = _choice(choices.Effect)


class AttackTable:
    """Reads such a table. A subclass adapts it to one app's export."""

    name = "A table of attacks"
    headings: dict[str, tuple[str, ...]] = HEADINGS
    helped = {"medication": ""}  # The columns of medicines, and how well each column's worked.
    remarks: tuple[str, ...] = ("symptoms", "triggers")  # Kept in the attack's notes.

    def __init__(self, table: Table, contents: Contents) -> None:
        table.use(self.headings)
        self.table, self.contents = table, contents
        dated = (*attack_times.START, *attack_times.END)
        self.calendar = dates.Calendar(table, dated, contents.answers.date_order)
        start = table.columns.get("start")
        self.is_log = start is None or table.keys[start] in LOG_HEADINGS
        self.unnamed: list[int] = []
        self.counts: Counter[str] = Counter()

    def read(self) -> None:
        if not self.table.columns.keys() & {"date", "start"}:
            raise FileError("No column is headed “date” or “start”.")
        for number, texts in self.table.filled_rows(self.contents.bad_row):
            with reporting(number, self.contents.bad_row):
                self._add(Row(self.table, number, texts))
        if self.unnamed and len(self.contents.diaries) > 1:
            self.contents.diaries.pop("", None)
            for number in self.unnamed:
                self.contents.bad_row(f"Row {number}: the patient is missing.")
        self.contents.notes += [f"{what}: {count:,}." for what, count in self.counts.items()]

    def details(self, row: Row) -> dict[str, Any]:
        """Returns fields of `Attack`. A symptom that a list leaves out is unknown, not absent."""
        found = dict(_listed_symptoms(row.text("symptoms")))
        if row.cells.get("effect"):  # Here "none" is an answer.
            found["effect"] = row.get("effect", _effect)
        remarks = [
            f"{self.table.heading(name)}: {row.text(name)}"
            for name in self.remarks
            if row.text(name)
        ]
        typed = spreadsheets.unescape(row.cells.get("notes", ""))
        notes = "\n".join([typed, *remarks] if typed else remarks)
        if len(notes) > cells.MAX_NOTE:
            raise ValueError(f"the notes are over {cells.MAX_NOTE:,} characters")
        return found | row.values(DETAILS) | ({"notes": notes} if notes else {})

    def _add(self, row: Row) -> None:
        contents = self.contents
        reference = row.get("patient", cells.reference)
        zone = contents.zone_of(reference)
        span, details = attack_times.read(row, self.calendar, zone), self.details(row)
        doses, taken = self._medicines(row)
        contents.simulated |= bool(row.text("simulated") and row.get("simulated", cells.flag))
        for day in (span.first, span.last):
            check_date(day)
        if not timedelta() <= span.last - span.first <= LONGEST_ATTACK:
            raise ValueError("the end is before the start, or over a year after it")

        diary = contents.diaries[reference]
        if not reference:
            self.unnamed.append(row.number)
        columns = self.table.columns
        is_bare = not (span.length or span.end) and span.first == span.last
        if is_bare and details.get("intensity") == 0 and (self.is_log or "date" in columns):
            self.counts["Rows with a pain of 0, read as headache-free"] += 1
            diary.answer(span.first, headache=False, notes=details.get("notes"))
        elif is_bare and self.is_log and "intensity" in columns and details.keys() <= {"notes"}:
            self.counts["Rows with no pain given, whose headache stays unknown"] += 1
            diary.unsure.add(span.first)
            if details:
                diary.answer(span.first, **details)
        elif span.start:
            if span.last > span.first and not span.end:  # It ran into that day, at least.
                details["ongoing_at"] = dates.moment(span.last, "0:01", zone)
            diary.add_attack({"start": span.start, "end": span.end, **details})
            if attack_times.assumes_zone(row):
                contents.assumed_zones.add(str(zone))
        else:
            self.counts["Attacks with no time of day, stored as headache days"] += 1
            _add_days(diary, span, details)
        diary.add_doses(span.start or dates.noon(span.first, zone), doses)
        if taken is not None and not doses:
            diary.answer(span.first, acute_medication=taken)

    def _medicines(self, row: Row) -> medicines.Medicines:
        doses, answers = [], []
        for column in (name for name in self.helped if name in self.table.columns):
            found = row.get(column, lambda text: medicines.read(text, self.contents))
            doses += [dose | {"helped": self.helped[column]} for dose in found.doses]
            if found.taken is not None:
                answers.append(found.taken)
        if len(doses) == 1 and row.text("amount"):
            doses[0]["amount"] = row.text("amount")[:50]
        return medicines.Medicines(doses, max(answers, default=None))


@lru_cache(maxsize=4096)
def _listed_symptoms(text: str) -> Mapping[str, Any]:
    listed = set(map(plain_heading, text.replace(";", ",").split(",")))
    found: dict[str, Any] = {
        name: True for name, words in SYMPTOMS.items() if not listed.isdisjoint(words)
    }
    if listed & {"throbbing", "throbbing pain", "pounding pain", "pulsating pain"}:
        found["quality"] = choices.Quality.PULSATING.value
    return found


def _add_days(diary: Diary, span: Span, details: dict[str, Any]) -> None:
    diary.lists_attacks = True
    for later in range((span.last - span.first).days + 1):
        diary.answer(span.first + timedelta(later), headache=True, attacks_only=True)
    hours = span.length / timedelta(hours=1) if span.length and span.first == span.last else None
    answers = {name: details.get(name) for name in ("intensity", "notes")}
    diary.answer(span.first, hours=hours and min(hours, 24), **answers)
