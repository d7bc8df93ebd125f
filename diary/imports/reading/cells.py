"""Cell text to values. Each parser raises ValueError with what it expected."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import TypeVar

from diary import spreadsheets
from diary.imports.errors import FileError

T = TypeVar("T")

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "unknown", "-", "–", "—", "?"}
MAX_NOTE = 5000


def one_of(words: Mapping[T, Iterable[str]]) -> Callable[[str], T]:
    values = {word: value for value, spellings in words.items() for word in spellings}
    expected = " or ".join(next(iter(spellings)) for spellings in words.values())

    def parse(text: str) -> T:
        with suppress(KeyError):
            return values[" ".join(text.casefold().replace("_", " ").split())]
        raise ValueError(f"is not {expected}")

    return parse


flag = one_of(
    {
        True: ("yes", "y", "true", "t", "1", "1.0", "ja", "oui", "si", "sí", "sì", "sim", "✓"),
        False: ("no", "n", "false", "f", "0", "0.0", "nein", "nee", "nej", "non", "não"),
    }
)


@lru_cache(maxsize=4096)
def reference(text: str) -> str:
    if len(text) > 64 or re.search(r"[\x00-\x1f\ud800-\udfff]", text):
        raise ValueError("is not a reference of up to 64 characters on one line")
    if re.fullmatch(r"\d[.,]\d+E\+\d\d", text):
        raise ValueError(
            "is a long number that a spreadsheet has rounded. Format the column as text"
        )
    # A numeric column that went through pandas or a spreadsheet can come out as "12.0".
    return re.sub(r"^(\d+)[.,]0+$", r"\1", spreadsheets.unescape(text))


def number(lowest: float, highest: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        with suppress(ValueError):
            value = float(text.replace(",", ".").replace("−", "-"))
            if lowest <= value <= highest:
                return value
        raise ValueError(f"is not a number from {lowest} to {highest}")

    return parse


def measure(lowest: float, highest: float, unit: str = "") -> Callable[[str], float]:
    """Makes a parser for numbers that may reach thousands. It refuses "1,200" as unclear."""

    def parse(text: str) -> float:
        has_three_places = re.fullmatch(r"[1-9]\d{0,2}[,.]\d{3}", text)
        if has_three_places and float(re.sub("[,.]", "", text)) <= highest:
            raise ValueError("could be thousands or a decimal. Write it without a thousands mark")
        with suppress(ValueError):
            return number(lowest, highest)(text)
        problem = f"is not a number from {lowest:g} to {highest:g}"
        raise ValueError(f"{problem} ({unit})" if unit else problem)

    return parse


def whole_number(lowest: int, highest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        value = number(lowest, highest)(text)
        if not value.is_integer() or re.search(r"[.,]\d{3}$", text):  # 1,000 is not 1.
            raise ValueError("is not a plain whole number")
        return int(value)

    return parse


WORDS_FOR_PAIN = {"mild": 2, "moderate": 5, "severe": 8, "no pain": 0}


@lru_cache(maxsize=256)
def pain(text: str) -> int:
    if text.casefold() in WORDS_FOR_PAIN:
        return WORDS_FOR_PAIN[text.casefold()]
    return whole_number(0, 10)(re.sub(r" ?/ ?10$", "", text))


def note(text: str) -> str:
    if len(text) > MAX_NOTE:
        raise ValueError(f"is over {MAX_NOTE:,} characters")
    return spreadsheets.unescape(text)


def plain_reference(text: str) -> str:
    return text.casefold().lstrip("0")


def refuse_lookalikes(references: Iterable[str], known: Collection[str]) -> None:
    """Refuses references that differ only in case or leading zeros, as one patient's may."""
    seen = {plain_reference(name): name for name in known}
    for name in references:
        other = seen.setdefault(plain_reference(name), name)
        if other != name and name not in known:
            raise FileError(
                f"Patients “{name}” and “{other}” differ only in case or leading zeros. "
                "If they are one person, write them alike."
            )
