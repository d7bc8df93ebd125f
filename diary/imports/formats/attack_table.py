"""A table with one row per attack, as most headache apps export. docs/import.md describes it."""

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import lru_cache
from typing import Any

from diary import spreadsheets
from diary.imports.contents import Contents, Diary, check_date
from diary.imports.errors import FileError
from diary.imports.formats import attack_times
from diary.imports.formats.attack_times import Span
from diary.imports.formats.day_rows import HEADINGS as DAY_HEADINGS
from diary.imports.reading import cells, dates, medicines
from diary.imports.reading.row import Row, reporting
from diary.imports.reading.table import Table, plain_heading
from diary.models import choices
from diary.rules.limits import LONGEST_ATTACK

SYMPTOMS = {
    "nausea": ("nausea",),
    "vomiting": ("vomiting",),
    "photophobia": ("photophobia", "sensitivity to light", "light sensitivity"),
    "phonophobia": (
        "phonophobia",
        "sensitivity to noise",
        "sensitivity to sound",
        "sound sensitivity",
    ),
    "worse_with_activity": ("worse with activity", "worse pain if moving"),
}
HEADINGS = {
    "patient": ("patient", "patient id", "patient ref", "subject"),  # Here, "id" numbers the rows.
    **{name: DAY_HEADINGS[name] for name in ("intensity", "medication", "notes")},
    "date": (*DAY_HEADINGS["date"], "start date", "attack date"),
    "start": (
        "start",
        "start time",
        "started",
        "started at",
        "onset",
        "began",
        "time",
        "timestamp",
    ),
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
    name = "A table of attacks"
    headings: dict[str, Any] = HEADINGS
    helped = {"medication": ""}  # The columns of medicines, and how well each column's worked.
    remarks: tuple[str, ...] = ("symptoms", "triggers")  # Kept in the attack's notes.

    def __init__(self, table: Table, contents: Contents) -> None:
        table.use(self.headings)
        self.table, self.contents = table, contents
        self.calendar = dates.Calendar(
            table, ("date", "start", "end_date", "end"), contents.answers.date_order
        )
        # Its rows are entries, which a good day can have too, and not the starts of attacks.
        self.is_log = "start" not in table.columns or table.keys[table.columns["start"]] in (
            "time",
            "timestamp",
        )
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
        """Fields of `Attack`. A symptom that a list leaves out is unknown, not absent."""
        found = dict(_listed_symptoms(row.text("symptoms")))
        if row.cells.get("effect"):  # Here "none" is an answer.
            found["effect"] = row.get("effect", _effect)
        remarks = [
            f"{self.table.heading(name)}: {row.text(name)}"
            for name in self.remarks
            if row.text(name)
        ]
        notes = "\n".join(
            filter(None, [spreadsheets.unescape(row.cells.get("notes", "")), *remarks])
        )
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
        self.unnamed += [] if reference else [row.number]
        is_bare = not (span.length or span.end) and span.first == span.last
        if (
            is_bare
            and details.get("intensity") == 0
            and (self.is_log or "date" in self.table.columns)
        ):
            self.counts["Rows with a pain of 0, read as headache-free"] += 1
            diary.answer(span.first, headache=False, notes=details.get("notes"))
        elif (
            is_bare
            and self.is_log
            and "intensity" in self.table.columns
            and details.keys() <= {"notes"}
        ):
            self.counts["Rows with no pain given, whose headache stays unknown"] += 1
            diary.unsure.add(span.first)
            if details:
                diary.answer(span.first, **details)
        elif span.start:
            if (
                span.last > span.first and not span.end
            ):  # It reached that day, for who knows how long.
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
        for column in filter(self.table.columns.__contains__, self.helped):
            found = row.get(column, lambda text: medicines.read(text, self.contents))
            doses += [dose | {"helped": self.helped[column]} for dose in found.doses]
            answers += [] if found.taken is None else [found.taken]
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
    diary.answer(
        span.first,
        intensity=details.get("intensity"),
        hours=hours and min(hours, 24),
        notes=details.get("notes"),
    )
