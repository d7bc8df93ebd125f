"""What a questionnaire is made of, and how it is scored."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TypedDict

from diary.rules.text import gettext_noop

# Raise the number if a shipped prompt is ever reworded, so that old scores are not compared.
SHIPPED_WORDING = "cephalog-1"
OVER_TOTAL = gettext_noop("With the answer before, this is more days than the period has.")


class Score(TypedDict):
    """The result of one answered questionnaire."""

    instrument: str
    date: date
    score: int
    band: str
    wording: str  # Scores are compared only within one wording.
    id: str
    wording_note: str
    change: int | None  # Since the score before.
    meaningful: bool | None


@dataclass(frozen=True)
class Item:
    """One question, and the numbers that can answer it."""

    key: str
    prompt: str
    values: Sequence[int]
    scored: bool = True
    shares_with: str = ""  # An item that counts other days of the same period.


@dataclass(frozen=True, kw_only=True)
class Instrument:
    """A questionnaire of headache burden, whose score is the sum of its items: lower is better.

    Its prompts stand in for a copyrighted text, and its scores are labelled so.
    """

    key: str
    name: str
    introduction: str
    items: tuple[Item, ...]
    bands: Mapping[int, str]  # The lowest score of each band, and its name.
    default_interval_days: int
    options: tuple[str, ...] = ()  # A label for each of an item's values. Without, it is a count.
    meaningful_change: int | None = None  # The least change that matters to one person.

    def __post_init__(self) -> None:
        """Refuses at start-up a definition that would otherwise fail when someone answered it."""
        keys = [item.key for item in self.items]
        needs = {
            "a key of up to 20 small letters and digits": re.fullmatch("[a-z0-9]{1,20}", self.key),
            "a different key for each item, other than `date`": len({*keys} - {"date"})
            == len(keys),
            "one option for each value of every item": not self.options
            or all(len(item.values) == len(self.options) for item in self.items),
            "a band for its lowest score": any(n <= self.score_range[0] for n in self.bands),
            "band names of up to 60 characters": all(len(n) <= 60 for n in self.bands.values()),
        }
        if unmet := [need for need, is_met in needs.items() if not is_met]:
            raise ValueError(f"{self.name} needs {'; '.join(unmet)}.")

    @property
    def score_range(self) -> tuple[int, int]:
        scored = [item.values for item in self.items if item.scored]
        return sum(map(min, scored)), sum(map(max, scored))

    def score(self, answers: Mapping[str, int | None]) -> int | None:
        """The sum of the scored items, or None if one of them is unanswered."""
        values = [answers.get(item.key) for item in self.items if item.scored]
        return None if None in values else sum(value or 0 for value in values)

    def over_total(self, answers: Mapping[str, int | None]) -> str | None:
        """The key of an item whose days, with those that it shares with, exceed the period."""
        for item in self.items:
            total = (answers.get(item.key) or 0) + (answers.get(item.shares_with) or 0)
            if total > max(item.values):
                return item.key
        return None

    def band(self, score: int) -> str:
        return self.bands[max(lowest for lowest in self.bands if lowest <= score)]

    def is_meaningful(self, change: int | None) -> bool | None:
        """Whether a change is large enough to matter. None if it, or the threshold, is unknown."""
        if change is None or not self.meaningful_change:
            return None
        return abs(change) >= self.meaningful_change
