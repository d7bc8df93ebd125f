"""From what a patient logged to one row per day. Everything else reads these rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum
from typing import Any

from diary.rules import drugs, migraine_features, spans
from diary.rules.logic import Answer, all_of, any_of


class MigraineRule(StrEnum):
    LEIDEN = "leiden"
    FOUR_HOURS = "four_hours"


_FROM_CHECK_IN = ("sleep_hours", "stress", "bleeding", "triggers", "air_quality")
_NEED_HEADACHE = ("migraine", "intensity", "hours")
_ANSWERS = ("headache", "acute_medication", *_NEED_HEADACHE, *_FROM_CHECK_IN)
MINIMUM_HOURS = {MigraineRule.LEIDEN: 0.5, MigraineRule.FOUR_HOURS: 4}


Entry = Any  # An attack, dose or check-in, with the fields in `diary.models.entries`.


@dataclass
class _Logged:
    attacks: list[Entry] = field(default_factory=list)
    hours: float = 0
    doses: list[Entry] = field(default_factory=list)
    check_in: Entry | None = None

    def answer(self, question: str) -> Any:
        return getattr(self.check_in, question, None)


def derive(
    attacks: Collection[Entry],
    doses: Iterable[Entry],
    check_ins: Iterable[Entry],
    rule: MigraineRule,
) -> dict[date, dict[str, Any]]:
    """The fields of `Day` for each date that has an entry. Other dates stay unknown."""
    logged: defaultdict[date, _Logged] = defaultdict(_Logged)
    for attack in attacks:
        for day in spans.dates(attack.start, known_until(attack)):
            logged[day].attacks.append(attack)
    # Two devices can each log the same headache, and its hours count once.
    for span in spans.union((attack.start, known_until(attack)) for attack in attacks):
        for day, hours in spans.hours_by_date(*span).items():
            if day in logged:
                logged[day].hours += hours
    for dose in doses:
        logged[dose.date].doses.append(dose)
    for check_in in check_ins:
        if any(getattr(check_in, name) is not None for name in _ANSWERS):
            logged[check_in.date].check_in = check_in
    return {day: _summarise(entries, rule) for day, entries in logged.items()}


def known_until(attack: Entry) -> datetime:
    """An attack that was never closed lasts only as long as the patient confirmed."""
    return max(attack.start, attack.end or attack.ongoing_at or attack.start)


def has_end(attack: Entry) -> bool:
    """Two devices' edits can put the end before the start. It is then unknown."""
    return attack.end is not None and attack.end >= attack.start


def contradiction(check_in: Mapping[str, Any]) -> str | None:
    """An answer that "no headache" rules out."""
    ruled_out = _NEED_HEADACHE if check_in.get("headache") is False else ()
    return next((name for name in ruled_out if check_in.get(name)), None)


def _summarise(day: _Logged, rule: MigraineRule) -> dict[str, Any]:
    entries = [*day.attacks, *day.doses, *([day.check_in] if day.check_in else [])]
    answered = day.answer("headache")
    if answered is None and day.answer("migraine"):
        answered = True
    headache = True if day.attacks else answered
    intensities = [attack.intensity for attack in day.attacks] + [day.answer("intensity")]
    classes = sorted({dose.drug_class for dose in day.doses} & drugs.ACUTE)

    # In the diary, no dose means that none was taken. A file may simply not have said.
    said = day.answer("acute_medication")
    if (
        said is None
        and (headache is not None or day.doses)
        and any(entry.entered_at for entry in entries)
    ):
        said = False

    return {
        "headache": headache,
        "checked_in": answered is not None and not day.answer("attacks_only"),
        "migraine": _is_migraine_day(day, rule) if headache else headache,
        "hours": round(day.hours, 2) or (day.answer("hours") if headache else None),
        "intensity": max((n for n in intensities if n is not None and headache), default=None),
        "acute_medication": bool(classes) or said,
        "drug_classes": classes,
        "late": all(entry.late for entry in entries),
        **{name: day.answer(name) for name in _FROM_CHECK_IN},
    }


def _is_migraine_day(day: _Logged, rule: MigraineRule) -> Answer:
    specific = [
        dose for dose in day.doses if drugs.is_migraine_specific(dose.drug, dose.drug_class)
    ]
    if any(rule == MigraineRule.LEIDEN or dose.helped == "yes" for dose in specific):
        return True
    reported = day.answer("migraine")
    if reported or not day.attacks:
        return reported
    return any_of(*(_is_migraine(attack, rule) for attack in day.attacks))


def _is_migraine(attack: Entry, rule: MigraineRule) -> Answer:
    hours = (known_until(attack) - attack.start) / spans.HOUR
    long_enough = hours >= MINIMUM_HOURS[rule] or (False if has_end(attack) else None)
    features = all_of(*attack_features(attack))
    aura = all_of(
        None if attack.aura is None else "visual" in attack.aura,
        attack.aura_length == "5_to_60_minutes" if attack.aura_length else None,
    )
    if rule == MigraineRule.LEIDEN:
        return any_of(all_of(long_enough, features), aura)
    return all_of(long_enough, any_of(features, aura))


def attack_features(attack: Entry) -> tuple[Answer, Answer]:
    """Whether it meets criteria C and D of migraine."""
    return (
        migraine_features.criterion_c(
            unilateral=attack.side in ("left", "right") if attack.side else None,
            pulsating=attack.quality == "pulsating" if attack.quality else None,
            moderate_or_severe=(
                None
                if attack.intensity is None
                else attack.intensity >= migraine_features.MODERATE_PAIN
            ),
            worse_with_activity=attack.worse_with_activity,
        ),
        migraine_features.criterion_d(
            nausea=attack.nausea,
            vomiting=attack.vomiting,
            photophobia=attack.photophobia,
            phonophobia=attack.phonophobia,
        ),
    )
