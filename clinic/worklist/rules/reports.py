"""Reasons that a patient reports in so many words. No model is consulted, so none can lower one."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from textwrap import shorten
from typing import NamedTuple
from zlib import crc32

from clinic.worklist.rules.findings import Finding, Reason, day_in_words, each_an_episode
from diary.rules.entries import Course, Entry, Intake, Note, RedFlag
from diary.rules.intake import flags
from diary.rules.months import MONTH
from diary.rules.red_flags import EMERGENCY_SIGNS
from diary.rules.urgency import Urgency

REASONS = (Reason.RED_FLAG, Reason.INTAKE, Reason.PREGNANCY, Reason.STOPPED)
SINCE_CHANGED = ". This has since been changed"
MOST_LISTED = 3
PREGNANCY_LASTS = timedelta(280)
SENTENCE = re.compile(r"[^.!?\n]+")
# Word stems in English, Spanish, German, French, Italian and Dutch.
PREGNANCY = re.compile(
    "pregnan|embaraz|schwanger|enceinte|grossesse|incinta|gravidanza|zwanger", re.IGNORECASE
)


def warning_signs(
    reports: Sequence[RedFlag], intakes: Sequence[Intake], today: date
) -> Iterator[Finding]:
    """Finds each warning sign. Every report is an episode, and they are in order of arrival.

    One that the patient takes back still counts: only staff clear a red flag.
    """
    for sign, text in EMERGENCY_SIGNS.items():
        if own := [report for report in reports if report.sign == sign]:
            news = [report for report in own if not _is_history(report, today)]
            near = [r for r in news or own if abs((r.date - (news or own)[-1].date).days) < MONTH]
            listed = sorted(near[-MOST_LISTED:], key=lambda report: report.at, reverse=True)
            yield Finding(
                reason=Reason.RED_FLAG,
                subject=sign,
                urgency=Urgency.EMERGENCY,
                detail=f"{text}, {'; also '.join(map(_report_in_words, listed))}{_answers(sign, intakes)}",
                evidence=frozenset(report.key for report in own),
                episodes=each_an_episode(frozenset(report.key for report in news)),
                is_history=not news,
            )


def _answers(sign: str, intakes: Sequence[Intake]) -> str:
    """The intake's own words, where they differ from the sign's: double vision is not a fit."""
    given = [
        flag.text.partition(":")[0].lower()
        for flag in flags.FLAGS
        if flag.sign == sign
        and flag.text != EMERGENCY_SIGNS[sign]
        and any(flag.key in intake.raised for intake in intakes)
    ]
    return f". Answered in the intake: {', '.join(given)}" if given else ""


def _report_in_words(report: RedFlag) -> str:
    mistake = " (the patient then marked it as a mistake)" if report.deleted else ""
    return f"at {report.at:%H:%M} on {day_in_words(report.date)}{mistake}"


def _is_history(entry: Entry, today: date) -> bool:
    return bool(entry.import_id) and entry.date < today - timedelta(MONTH)


def intakes(stored: Sequence[Intake], age: int | None, today: date) -> Iterator[Finding]:
    """Finds urgent answers, and intakes to review. An emergency sign has a report of its own."""
    standing = {
        intake.key: [] if intake.deleted else flags.in_intake(intake.answers, intake.finished, age)
        for intake in stored
    }
    for flag in flags.FLAGS if stored else ():
        giving = [i for i in stored if flag in standing[i.key] or flag.key in i.raised]
        if giving and flag.urgency.is_red_flag and not flag.sign:
            stands = any(flag in raised for raised in standing.values())
            given = {f"{i.key} {i.raised.get(flag.key, 0)}": i for i in giving}
            news = frozenset(name for name, i in given.items() if not _is_history(i, today))
            yield Finding(
                reason=Reason.RED_FLAG,
                subject=flag.key,
                urgency=flag.urgency,
                detail=f"{flag.text}, in the intake{'' if stands else SINCE_CHANGED}",
                evidence=frozenset(given),
                episodes=each_an_episode(news),
                is_history=not news,
            )
    for intake in stored:
        soon = [flag.text for flag in standing[intake.key] if flag.urgency == Urgency.SEE_SOON]
        if soon or (intake.finished and not intake.deleted):
            yield _intake_to_review(intake, soon)


def _intake_to_review(intake: Intake, soon: list[str]) -> Finding:
    state = f"Sent on {day_in_words(intake.date)}" if intake.finished else "Not finished yet"
    evidence = frozenset([*soon, "sent"] if intake.finished else soon)
    return Finding(
        reason=Reason.INTAKE,
        subject=intake.key,
        urgency=Urgency.SEE_SOON if soon else Urgency.ROUTINE,
        detail=". ".join([*soon, state]),
        evidence=evidence,
        episodes=each_an_episode(evidence),
        began=intake.date if intake.finished else None,
    )


def stopped_preventives(courses: Sequence[Course]) -> Iterator[Finding]:
    """Finds preventives that the patient stopped. A stop for pregnancy has a more urgent item."""
    for course in courses:
        if course.stop_reported_on and course.stop_reason != "pregnancy":
            day = day_in_words(course.stopped_on or course.stop_reported_on)
            done = "stopped" if course.stopped_on else "removed from their list"
            why = f": {course.get_stop_reason_display().lower()}" if course.stop_reason else ""
            yield Finding(
                reason=Reason.STOPPED,
                subject=course.key,
                urgency=Urgency.SEE_SOON,
                detail=f"{course.drug}, {done} on {day}{why}",
                episodes=(frozenset([f"{course.key} {course.stop_version}"]),),
            )


class Mention(NamedTuple):
    date: date
    name: str
    text: str


def pregnancy(courses: Sequence[Course], notes: Sequence[Note], today: date) -> Iterator[Finding]:
    """Finds a stop for pregnancy, or a note that mentions one, for staff to read.

    Each mention is an episode, and so is a preventive that is started after one.
    """
    live = [course for course in courses if not course.deleted]
    mentions = [
        Mention(
            c.stopped_on, c.key, f"{c.drug} stopped for pregnancy on {day_in_words(c.stopped_on)}"
        )
        for c in live
        if c.stop_reason == "pregnancy" and c.stopped_on
    ] + [mention for note in notes for mention in _mentions(note)]
    if not mentions:
        return
    mentions.sort(key=lambda mention: mention.date, reverse=True)
    news = [mention for mention in mentions if mention.date > today - PREGNANCY_LASTS]
    said = [mention.text for mention in news[:MOST_LISTED] or mentions[:1]]
    taking = [course for course in live if not course.stopped_on]
    if taking:
        said.append(f"Taking {', '.join(course.drug for course in taking)}")
    started = (f"{c.key} started" for c in taking if news and c.date >= news[-1].date)
    yield Finding(
        reason=Reason.PREGNANCY,
        urgency=Urgency.SAME_DAY,
        detail=". ".join(said),
        evidence=frozenset(mention.name for mention in mentions),
        episodes=each_an_episode(frozenset([*(mention.name for mention in news), *started])),
        is_history=not news,
    )


def _mentions(note: Note) -> Iterator[Mention]:
    """Yields a note's mentions, last first. Each is named by its words, so a rewording is new."""
    sentences = [s for s in SENTENCE.finditer(note.text) if PREGNANCY.search(s[0])]
    for sentence in reversed(sentences[-MOST_LISTED:]):
        words = " ".join(re.findall(r"\w+", sentence[0].casefold()))
        word = PREGNANCY.search(note.text, sentence.start())
        start = max(sentence.start(), word.start() - 80 if word else 0)
        quoted = shorten(note.text[start:], 160, placeholder=" …")
        text = f"Note of {day_in_words(note.date)}: “{'… ' if start else ''}{quoted}”"
        yield Mention(note.date, f"{note.key} {crc32(words.encode())}", text)
