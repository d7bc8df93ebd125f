"""Made-up intakes: a typical account of each diagnosis, with answers forgotten or swapped."""

import random
from typing import Any

from clinic.diagnosis.case_file import PastCase
from diary.rules.intake import answers
from diary.rules.intake.question import Kind
from diary.rules.intake.questions import ABOUT, QUESTIONS

Answers = dict[str, Any]  # By the question's key.

NEVER_SWAPPED = ("emergency", "recent", "pattern", "aura", "drugs")
ANYONE: Answers = {
    "emergency": [],
    "recent": [],
    "changes": [],
    "conditions": [],
    "age": 36,
    "sex": "female",
    "known_migraine": False,
    "family": [],
    "pattern": "attacks",
    "months": 36,
    "attacks": 20,
    "days": 6,
    "timing": "any",
    "onset": "gradual",
    "activity": False,
    "symptoms": [],
    "autonomic": [],
    "aura": [],
    "premonitory": [],
    "triggers": [],
    "menstrual": "no",
    "relief": [],
    "drugs": [],
    "coffee": 1,
    "tea": 1,
    "smoking_years": 0,
    "drinking_years": 5,
    "work": "desk",
}
MIGRAINE = {
    "minutes": 720,
    "intensity": 7,
    "side": "one",
    "areas": ["temple"],
    "quality": "pulsating",
    "activity": True,
    "symptoms": ["nausea", "osmophobia", "phonophobia", "photophobia"],
    "strong_nausea": True,
    "family": ["migraine"],
    "premonitory": ["neck", "yawning"],
    "triggers": ["light", "sleep"],
    "relief": ["dark", "lying"],
    "menstrual": "also",
}
TENSION = {
    "minutes": 720,
    "intensity": 3,
    "side": "both",
    "areas": ["forehead", "neck"],
    "quality": "pressing",
    "triggers": ["mood"],
    "relief": ["massage", "moving"],
}
COUNTS = {
    "1.1": 50,
    "1.5.1": 25,
    "2.2": 35,
    "2.4": 20,
    "3.1.1": 18,
    "4.7": 14,
    "4.4": 12,
    "9": 12,
    "7.1": 6,
}
TYPICAL: dict[str, Answers] = {  # By ICHD-3 code.
    "1.1": MIGRAINE,
    "1.5.1": MIGRAINE | {"symptoms": [], "intensity": 4},
    "2.2": TENSION,
    "2.4": TENSION | {"side": "one", "quality": "pulsating", "activity": True},
    "3.1.1": {
        "sex": "male",
        "minutes": 60,
        "per_day": 3,
        "bouts": True,
        "remission_months": 4,
        "intensity": 10,
        "side": "one",
        "areas": ["eye"],
        "quality": "stabbing",
        "symptoms": ["restless"],
        "autonomic": ["red_eye", "tears"],
        "timing": "often_sleep",
        "onset": "minutes",
        "smoking_years": 20,
    },
    "4.7": {
        "minutes": 0.1,
        "per_day": 3,
        "intensity": 6,
        "side": "one",
        "areas": ["ear"],
        "quality": "electric",
        "onset": "instant",
    },
    "4.4": {
        "minutes": 720,
        "attacks": 1,
        "months": 0.1,
        "days": 2,
        "intensity": 10,
        "side": "whole",
        "quality": "pulsating",
        "onset": "instant",
        "symptoms": ["vomiting"],
    },
    "9": {
        "recent": ["fever"],
        "pattern": "continuous",
        "months": 0.1,
        "days": 30,
        "intensity": 7,
        "side": "both",
        "quality": "pressing",
        "relief": ["inhalation"],
    },
    "7.1": {
        "recent": ["diplopia"],
        "changes": ["positional", "progressive"],
        "pattern": "continuous",
        "months": 2,
        "days": 30,
        "intensity": 7,
        "side": "whole",
        "quality": "pressing",
        "symptoms": ["vomiting"],
    },
}


def past_cases(seed: int = 0) -> list[PastCase]:
    dice = random.Random(seed)

    def account(typical: Answers) -> Answers:
        # Real migraine and tension-type headache overlap, so some tell the other's story.
        mixed = typical.get("minutes") == 720 and "onset" not in typical and dice.random() < 0.12
        told = dice.choice((MIGRAINE, TENSION)) if mixed else typical
        return answers.applicable(_misremembered(ANYONE | told, dice))

    return [
        PastCase(f"SIM-{code}-{n}", code, account(typical))
        for code, typical in TYPICAL.items()
        for n in range(COUNTS[code])
    ]


def intake(*headaches: Answers, **person: Any) -> dict[str, Any]:
    def part(about: str, given: Answers) -> Answers:
        return {key: value for key, value in given.items() if ABOUT[key] == about}

    return {
        "person": part("person", ANYONE | headaches[0] | person),
        "headaches": [part("headache", ANYONE | headache) for headache in headaches],
    }


def _misremembered(case: Answers, dice: random.Random) -> Answers:
    result = case | {"age": dice.randint(19, 49)}
    for key, value in case.items():
        question, luck = QUESTIONS[key], dice.random()
        if luck < 0.05:
            del result[key]
        elif luck < 0.2 and question.options and key not in NEVER_SWAPPED:
            other = dice.choice(list(question.options))
            result[key] = sorted(set(value) ^ {other}) if question.kind == Kind.MANY else other
    return result
