"""Migraine Buddy's CSV: a table of attacks, after a table of other events."""

import re
from typing import Any

from diary.imports.contents import Contents
from diary.imports.formats.attack_table import HEADINGS, AttackTable
from diary.imports.reading.row import Row
from diary.imports.reading.table import Table, plain_heading

# By its headings, or, where those are translated, by its first one and its width.
HEADER = re.compile(
    r'\b(started\W+lasted|lasted\W+started|iniziato\W+durato)\b|^\W?#"?\s*([,;\t][^,;\t]{3,60}){18}',
    re.IGNORECASE,
)
PLACES = ("geohash", "attack location")  # Never read, and never offered for mapping.

_AREAS = {"eye": "eye", "temple": "temple", "front": "forehead", "back": "back", "neck": "neck"}
_REMARKS = (
    *("attack types", "symptoms", "premonitory symptoms", "potential triggers"),
    *("affected activities", "helpful non drug relief methods"),
)
_OFFSETS = ("start utc offset min", "end utc offset min")
_RECENT_ONLY = (*_OFFSETS, "geohash", "attack types", "attack location")
_ALWAYS = (
    *("pain level", "affected activities", "potential triggers", "symptoms"),
    *("most bothersome symptom", "premonitory symptoms", "pain positions"),
    *(
        f"{effect} {kind}"
        for kind in ("medication", "non drug relief methods")
        for effect in ("helpful", "somewhat helpful", "unhelpful", "unsure")
    ),
    "notes",
)


def recognises(table: Table) -> bool:
    names = {"started", "lasted"}, {"iniziato", "durato"}
    is_translated = table.headings[0] == "#" and len(table.headings) in (19, 24)
    is_known = any(pair <= set(table.keys) for pair in names)
    return is_known or (is_translated and "headache" not in table.keys)


class MigraineBuddy(AttackTable):
    name = "Migraine Buddy"
    helped = {
        "medication": "",
        "helpful medication": "yes",
        "somewhat helpful medication": "partly",
        "unhelpful medication": "no",
        "unsure medication": "",
    }
    remarks = (*_REMARKS, "triggers")
    headings = {name: (name,) for name in (*helped, *_REMARKS, "pain positions")} | HEADINGS
    headings |= {"start": (*HEADINGS["start"], "iniziato"), "duration": ("lasted", "durato")}

    def __init__(self, table: Table, contents: Contents) -> None:
        if "started" not in table.keys and len(table.keys) in (19, 24):
            english = ["", "started", "lasted", *_RECENT_ONLY[: len(table.keys) - 19], *_ALWAYS]
            table.keys = [
                own if own in table.chosen else name
                for own, name in zip(table.keys, english, strict=True)
            ]
            contents.notes.append(
                "The headings are translated, so the columns were read by position."
            )
        super().__init__(table, contents)

    def details(self, row: Row) -> dict[str, Any]:
        words = set(plain_heading(row.text("pain positions")).split())
        found: dict[str, Any] = {}
        if sides := words & {"left", "right"}:
            found["side"] = "both" if len(sides) > 1 else sides.pop()
        if areas := sorted(_AREAS[word] for word in words & _AREAS.keys()):
            found["areas"] = areas
        return found | super().details(row)
