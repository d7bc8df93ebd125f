"""The reasons to contact a patient, most urgent first. Each function yields those that hold."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta
from enum import IntEnum
from statistics import mean
from typing import Any, NamedTuple

from diary.rules import months, overuse, response, spans
from diary.rules.days import Entry, known_until
from diary.rules.drugs import CLASS_NAMES, DrugClass
from diary.rules.intake import flags
from diary.rules.months import MONTH, Days, Period
from diary.rules.outlook import EVENTS
from diary.rules.questionnaires import HIT6
from diary.rules.questionnaires.instrument import SHIPPED_WORDING

LONG_ATTACK = timedelta(hours=72)
LONGEST_BREAK = timedelta(hours=12)
MOST_OF_A_DAY = 18  # Hours. Two such days cannot have a longer break between them.
HIT6_LOOK_BACK = timedelta(4 * MONTH)
WORSE_BY_DAYS = 7  # Less is within the usual swing from month to month.
WORSE_BY_SHARE = 1.5
RELAPSE_DAYS = 5
MUCH_MORE = 5
LIKELY = 0.5
SILENT_DAYS = 7
INJECTION_NOTICE = timedelta(7)
AUTHORISATION_NOTICE = timedelta(30)


class Reason(IntEnum):
    RED_FLAG = 1
    LONG_ATTACK = 2
    OVERUSE = 3
    WORSENING = 4
    HIT6_RISE = 5
    OUTLOOK = 6
    SILENT = 7
    INJECTION_DUE = 8
    AUTHORISATION = 9
    INTAKE = 10


class Finding(NamedTuple):
    reason: Reason
    subject: str  # What it is about, such as one attack. Another subject is new evidence.
    detail: str
    evidence_from: date | None = None  # For a lasting state: days from here on suffice to show it.
    size: int = 0  # In days. Growing by `MUCH_MORE` is new evidence too.


def long_attacks(attacks: Iterable[Entry], days: Days, today: date) -> Iterator[Finding]:
    """Spells join across a break of up to 12 hours, as in ICHD-3 1.4.1. Only the latest is given."""
    spells = [(attack.start, _lasted_until(attack, days)) for attack in attacks]
    for day in months.within(days, today, 2 * MONTH):
        if day["checked_in"] and (day["hours"] or 0) >= MOST_OF_A_DAY:  # As on a paper diary.
            midnight = datetime.combine(day["date"], time(), spells[0][0].tzinfo if spells else UTC)
            spells.append((midnight, midnight + day["hours"] * spans.HOUR))
    for start, end in reversed(spans.union(spells, LONGEST_BREAK)):
        if end - start > LONG_ATTACK and (today - end.date()).days < MONTH:
            hours, last = (end - start) / spans.HOUR, spans.last_date(start, end)
            detail = f"{hours:.0f} hours, from {_day(start)} to {_day(last)}"
            yield Finding(Reason.LONG_ATTACK, "", detail, (start + LONG_ATTACK).date())
            return


def _lasted_until(attack: Entry, days: Days) -> datetime:
    """An open attack runs on into each following day that was checked in as a headache day."""
    until = known_until(attack)
    while not attack.end and not attack.end_unknown:
        day = days.get(until.date() + timedelta(1))
        if not (day and day["checked_in"] and day["headache"]):
            break
        until = datetime.combine(day["date"], time(), until.tzinfo)
    return until


def overused(days: Days, today: date) -> Iterator[Finding]:
    """From what was logged, however incomplete the month."""
    month = months.within(days, today)
    for use in overuse.monthly_use(day["drug_classes"] for day in month):
        if use.threshold and use.overused:
            pooled = use.drug_class == overuse.SEVERAL_CLASSES
            classes = overuse.THRESHOLDS.keys() if pooled else {use.drug_class}
            dates = [day["date"] for day in month if classes & set(day["drug_classes"])]
            name = "Several classes" if pooled else CLASS_NAMES[DrugClass(use.drug_class)]
            detail = f"{name} on {use.days} of the last 28 days"
            yield Finding(Reason.OVERUSE, use.drug_class, detail, dates[-use.threshold], use.days)


def worsening(days: Days, today: date, baseline: Period | None) -> Iterator[Finding]:
    """`baseline` is the month before a treatment that is still going, if there is one."""
    *earlier, month = months.series(days, today, 5)
    now, shown = months.at_least(month), months.in_words(month["headache"])
    detail = ""

    usual = [rate for rate in map(months.rate, earlier[1:]) if rate is not None]
    if usual and now >= max(mean(usual) + WORSE_BY_DAYS, mean(usual) * WORSE_BY_SHARE):
        detail = f"{shown} headache days a month, up from {mean(usual):.0f}"

    def responds(rate: float) -> bool:
        return bool(response.level(response.fall(months.rate(baseline), rate)))

    since = [months.rate(m) for m in earlier if baseline and m["first"] > baseline["last"]]
    treated = [rate for rate in since if rate is not None]
    if (
        len(treated) >= 2
        and responds(was := mean(treated))
        and not responds(now)
        and now >= was + RELAPSE_DAYS
    ):
        detail = f"Relapse: {shown} headache days a month, up from {was:.0f} while responding"

    if detail:
        yield Finding(Reason.WORSENING, "", detail, month["first"])


def hit6_rise(scores: Sequence[Mapping[str, Any]], today: date) -> Iterator[Finding]:
    """Against any recent score, so that a slow rise shows, and a repeat does not hide one."""
    for earlier in reversed(scores):
        latest, rise = scores[-1], scores[-1]["score"] - earlier["score"]
        is_old = (
            earlier["date"] < latest["date"] - HIT6_LOOK_BACK
            or latest["date"] < today - HIT6_LOOK_BACK
        )
        if is_old or earlier["wording"] != latest["wording"]:
            return
        if rise > 0 and HIT6.is_meaningful(rise):
            detail = f"Up from {earlier['score']} on {_day(earlier['date'])} to {latest['score']}"
            note = " (unofficial wording)" * (latest["wording"] == SHIPPED_WORDING)
            yield Finding(Reason.HIT6_RISE, str(earlier["date"]), detail + note)
            return


def outlook(ahead: Mapping[str, Any] | None, today: date) -> Iterator[Finding]:
    for name, chance in (ahead["chances"] if ahead else {}).items():
        if chance >= LIKELY:
            detail = f"{chance:.0%} chance of {EVENTS[name]} in the next 28 days"
            yield Finding(Reason.OUTLOOK, name, detail, today - timedelta(MONTH))


def silence(last_logged: date | None, joined: date | None, today: date) -> Iterator[Finding]:
    since = last_logged or joined
    if since and (today - since).days > SILENT_DAYS:
        detail = f"Nothing logged since {'' if last_logged else 'joining on '}{_day(since)}"
        yield Finding(Reason.SILENT, "", detail, since + timedelta(1))


def injection_due(due_on: date | None, today: date) -> Iterator[Finding]:
    if due_on and today >= due_on - INJECTION_NOTICE:
        detail = f"{'Was due' if due_on < today else 'Due'} on {_day(due_on)}"
        yield Finding(Reason.INJECTION_DUE, str(due_on), detail)


def authorisation(ends_on: date | None, today: date) -> Iterator[Finding]:
    if ends_on and today >= ends_on - AUTHORISATION_NOTICE:
        detail = f"{'Ended' if ends_on < today else 'Ends'} on {_day(ends_on)}"
        yield Finding(Reason.AUTHORISATION, str(ends_on), detail)


def intakes(sent: Iterable[Mapping[str, Any]], age: int | None) -> Iterator[Finding]:
    """Emergency signs are red flags of their own. Other urgent answers are raised here."""
    for intake in sent:
        raised = flags.in_intake(intake["answers"], intake["finished"], age)
        for flag in raised:
            if flag.urgency <= flags.Urgency.SAME_DAY and not flag.sign:
                yield Finding(
                    Reason.RED_FLAG,
                    flag.text[:40],
                    f"{flag.urgency.label}: {flag.text}, in the intake",
                )
        if intake["finished"]:
            soon = [flag.text.lower() for flag in raised if flag.urgency == flags.Urgency.PROMPT]
            detail = f"Sent on {_day(intake['date'])}" + f". See soon: {'; '.join(soon)}" * bool(
                soon
            )
            size = MUCH_MORE * len(soon)  # So that one more flag reopens it, even on the same day.
            yield Finding(Reason.INTAKE, intake["id"], detail, intake["date"], size)


def _day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
