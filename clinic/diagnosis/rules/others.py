"""ICHD-3 chapters 4, 8 and 13."""

from clinic.diagnosis.rules.facts import HOUR, SEVERE_PAIN, Diagnosis, Facts, lacks, lasts
from diary.rules.intake.questions import DRUGS
from diary.rules.logic import Answer, all_of, any_of, at_least, negated
from diary.rules.overuse import SEVERAL_CLASSES, THRESHOLDS

THUNDERCLAP = Diagnosis(
    "4.4",
    "Thunderclap headache",
    {
        "Severe": lambda f: f.painful() and f.between("intensity", SEVERE_PAIN),
        "At its worst within a minute": lambda f: f.is_in("onset", "instant"),
        "Five minutes or more": lambda f: any_of(
            f.is_in("pattern", "continuous"), f.in_attacks("minutes", 5)
        ),
    },
)
NEW_DAILY = Diagnosis(
    "4.10",
    "New daily persistent headache",
    {
        "Continuous": lambda f: f.is_in("pattern", "continuous"),
        "A remembered onset, continuous within 24 hours": lambda f: f.get("remembered_onset"),
        "For over three months": Facts.over_three_months,
    },
)
IN_ATTACKS = (
    Diagnosis(
        "13.4",
        "Occipital neuralgia",
        {
            "At the back of the head": lambda f: f.painful() and f.has("areas", "back", "ear"),
            "Two of: paroxysms of seconds to minutes, severe, stabbing": lambda f: at_least(
                2,
                f.in_attacks("minutes", 0, 15),
                f.between("intensity", SEVERE_PAIN),
                f.is_in("quality", "stabbing", "electric"),
            ),
            "Dysaesthesia or allodynia": lambda f: f.get("allodynia"),
            "A tender nerve or trigger point": lambda f: f.get("tender_nerve"),
            "Eased by a nerve block": lambda f: f.get("nerve_block"),
        },
    ),
    Diagnosis(
        "4.9",
        "Hypnic headache",
        {
            "Only from sleep, and waking": lambda f: f.is_in("timing", "only_sleep"),
            "On 10 or more days a month, for over three months": lambda f: f.frequent(10),
            "15 minutes to 4 hours": lasts(15, 4 * HOUR),
            "No autonomic sign or restlessness": lacks(Facts.autonomic_or_restless),
        },
    ),
    Diagnosis(
        "4.7",
        "Primary stabbing headache",
        {
            "Stabs": lambda f: f.is_in("quality", "stabbing", "electric"),
            "Lasting seconds": lasts(0, 0.5),
            "At no fixed time": lambda f: f.is_in("timing", "any"),
            "No autonomic sign": lacks(Facts.autonomic),
        },
    ),
)


def _overuses(f: Facts, drug_class: str) -> Answer:
    if drug_class == SEVERAL_CLASSES:
        several = at_least(2, *(f.has("drugs", name) for name in DRUGS))
        alone = any_of(*(_overuses(f, name) for name in DRUGS))
        return all_of(several, f.between("drug_days", THRESHOLDS[drug_class][0]), negated(alone))
    return all_of(
        f.has("drugs", drug_class), f.between(f"{drug_class}_days", THRESHOLDS[drug_class][0])
    )


def _overuse(drug_class: str, name: str) -> Diagnosis:
    days, code = THRESHOLDS[drug_class]
    return Diagnosis(
        code,
        f"Medication-overuse headache: {name}",
        {
            "Headache on 15 or more days a month": lambda f: (
                f.painful() and f.between("all_days", 15)
            ),
            f"{name.capitalize()} on {days} or more days a month": lambda f: _overuses(
                f, drug_class
            ),
            "For over three months": lambda f: f.get("drugs_long"),
        },
    )


OVERUSE = (
    _overuse("ergot", "ergots"),
    _overuse("triptan", "triptans"),
    _overuse("non_opioid", "simple analgesics"),
    _overuse("opioid", "opioids"),
    _overuse("combination", "combination analgesics"),
    _overuse(SEVERAL_CLASSES, "several classes together"),
)
