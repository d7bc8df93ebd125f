"""Checking an intake's answers, and turning them into one flat case for each kind of headache."""

import re
from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from math import log1p
from typing import Any, TypedDict

from diary.rules.intake.question import Kind
from diary.rules.intake.questions import ABOUT, BANDS, DRUGS, MAX_HEADACHES, MOST_DAYS, QUESTIONS

# The person's answers together with one headache's. `QUESTIONS` defines the keys and their types.
Case = dict[str, Any]
# The answers that tell one kind of headache from another.
DEFINING = ("pattern", "minutes", "side", "quality", "activity", "symptoms", "autonomic", "aura")


class Answers(TypedDict):
    """An intake: the answers about the person, and those about each kind of headache."""

    person: Case
    headaches: list[Case]


def problems(answers: Any) -> dict[str, str]:
    """What is wrong with an intake's answers, by field, such as `headaches[0].minutes`."""
    match answers:
        case {"person": dict() as person, "headaches": list() as headaches, **rest} if (
            not rest
            and 0 < len(headaches) <= MAX_HEADACHES
            and all(isinstance(h, dict) for h in headaches)
        ):
            parts = {"person": person} | {
                f"headaches[{n}]": part for n, part in enumerate(headaches)
            }
        case _:
            return {
                "answers": f"Give `person`, and `headaches` as a list of 1 to {MAX_HEADACHES} objects."
            }
    found = {
        f"{name}.{key}": QUESTIONS[key].problem(value)
        if name.startswith(ABOUT.get(key, "?"))
        else "Unknown field."
        for name, part in parts.items()
        for key, value in part.items()
    }
    return {field: problem for field, problem in found.items() if problem}


def cases(answers: Answers) -> list[Case]:
    """One case for each kind of headache in an intake."""
    kinds = [answers["person"] | headache for headache in answers["headaches"]]
    all_days = sum(applicable(kind).get("days", 0) for kind in kinds)
    return [applicable(kind, all_days) for kind in kinds]


def applicable(answers: Mapping[str, Any], all_days: float = 0) -> Case:
    """Drops "not sure", and follow-ups to an answer that has since been changed."""
    # An aura without pain has no headache days to ask about.
    case: Case = {"all_days": 0 if answers.get("pattern") == "aura_only" else all_days}
    dropped: set[str] = set()
    for key, question in QUESTIONS.items():
        is_orphan = bool(question.when) and all(
            test.key in dropped or test.holds(case) is False for test in question.when
        )
        if is_orphan:
            dropped.add(key)
        elif answers.get(key) is not None:
            case[key] = answers[key]
    del case["all_days"]
    return case


def contradictions(case: Case) -> Iterator[str]:
    """Describes the answers that cannot all be true."""

    def exceeds(larger: float | None, smaller: float | None) -> bool:
        return larger is not None and smaller is not None and larger > smaller

    minutes, days, months = case.get("minutes"), case.get("days"), case.get("months")
    if minutes and exceeds(minutes * case.get("per_day", 0), 24 * 60):
        yield "The attacks a day would last longer than a day."
    if case.get("pattern") == "continuous" and exceeds(15, days):
        yield "It never stops, but is present on under 15 days a month."
    if case.get("pattern") == "aura_only" and case.get("aura") == []:
        yield "It is an aura without pain, but no aura is given."
    migraine_days = case.get("migraine_days")  # 10 stands for "8 or more", and 4 for "under 8".
    if exceeds(
        {4: 1, 10: 8}.get(migraine_days or 0, migraine_days), MOST_DAYS.get(days or 0, days)
    ):
        yield "There are more migraine days than headache days."
    if exceeds(months and months / 12, case.get("age")):
        yield "The history is longer than the patient's life."
    if case.get("frequent_long") and exceeds(3, months):
        yield "It has been frequent for over three months, but began more recently."
    if (
        case.get("attacks", 5) < 5
        and exceeds(24 * 60, minutes)
        and exceeds((days or 0) * (months or 0), 20)
    ):
        yield "Under five short attacks cannot fill that many days for that long."
    if any(exceeds(case.get(f"{key}_days"), case.get("drug_days")) for key in DRUGS):
        yield "One drug is taken on more days than all drugs together."


def features(case: Case) -> dict[str, float | str | None]:
    """A row for the models, from what a patient can answer. Unknown is None."""
    row: dict[str, float | str | None] = {}
    for key, question in QUESTIONS.items():
        value = case.get(key)
        if question.kind == Kind.MANY:
            row |= {
                f"{key}.{option}": None if value is None else float(option in value)
                for option in question.options
            }
        elif question.kind == Kind.ONE:
            row[key] = value
        elif question.kind != Kind.TEXT and (question.text or key == "bmi"):
            row[key] = (
                None if value is None else log1p(value) if question.most > 120 else float(value)
            )
    return row


def in_words(key: str, value: Any) -> str:
    question = QUESTIONS[key]
    match value:
        case None:
            return "Not known"
        case bool():
            return "Yes" if value else "No"
        case list():
            return (
                ", ".join(text for option, text in question.options.items() if option in value)
                or "None"
            )
    return question.options.get(value) or (value if isinstance(value, str) else f"{value:g}")


def described(key: str, value: Any) -> str:
    """The question and its answer. A shortcut's words bring their own unit."""
    question = QUESTIONS[key]
    is_shortcut = question.kind == Kind.NUMBER and value in question.options
    label = question.label.partition(" (")[0] if is_shortcut else question.label
    answer = re.sub(r"\bi\b", "I", in_words(key, value).lower())
    return f"{label}: {answer}"


def without_text(case: Case) -> Case:
    return {key: value for key, value in case.items() if QUESTIONS[key].kind != Kind.TEXT}


def differences(case: Case, other: Case) -> list[str]:
    """The other's answers about the headache, where they differ. Never about the person."""
    return [
        described(key, other[key])
        for key in QUESTIONS
        if ABOUT[key] == "headache"
        and key in case
        and key in other
        and not _alike(key, case[key], other[key])
    ]


def pair(earlier: Sequence[Case], now: Sequence[Case]) -> dict[int, int]:
    """Matches each headache to the earlier case that it still is, both by index.

    Their places alone would not do, since removing one moves the others up.
    """

    def changed(old: Case, new: Case) -> set[str]:
        return {key for key in old if not _alike(key, old[key], new.get(key))}

    closest_first = sorted(
        (sum(ABOUT[key] == "headache" for key in changed(old, new) | changed(new, old)), n, e)
        for n, new in enumerate(now)
        for e, old in enumerate(earlier)
        if changed(old, new).isdisjoint(DEFINING)
    )
    pairs: dict[int, int] = {}
    for _, n, e in closest_first:
        if n not in pairs and e not in pairs.values():
            pairs[n] = e
    return pairs


def _alike(key: str, one: Any, other: Any) -> bool:
    if key in BANDS and None not in (one, other):
        return bisect(BANDS[key], one) == bisect(BANDS[key], other)
    return in_words(key, one) == in_words(key, other)
