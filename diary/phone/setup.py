"""What an app needs in order to work offline: the clinic's settings and the diary's vocabulary."""

from typing import Any

from django.utils.translation import gettext as _

from diary.models import Patient, choices
from diary.record import questionnaires
from diary.rules import drugs, overuse
from diary.rules.intake import flags, questions
from diary.rules.intake.question import Question
from diary.rules.red_flags import EMERGENCY_SIGNS

CHOICES = {
    "side": choices.Side,
    "areas": choices.Area,
    "quality": choices.Quality,
    "aura": choices.Aura,
    "aura_length": choices.AuraLength,
    "effect": choices.Effect,
    "helped": choices.Helped,
    "triggers": choices.Trigger,
    "stop_reason": choices.StopReason,
}


def class_names() -> dict[str, str]:
    names = {drug_class.value: _(name) for drug_class, name in drugs.CLASS_NAMES.items()}
    return names | {overuse.SEVERAL_CLASSES: _("All headache medicines together")}


def setup(patient: Patient) -> dict[str, Any]:
    clinic = patient.clinic
    return {
        "discharged": patient.discharged_on is not None,
        "emergency_number": clinic.emergency_number,
        "emergency_signs": {sign: _(text) for sign, text in EMERGENCY_SIGNS.items()},
        "choices": {
            field: {value: str(label) for value, label in options.choices}
            for field, options in CHOICES.items()
        },
        "drugs": [drug._asdict() for drug in drugs.CATALOGUE],
        "drug_classes": class_names(),
        "intake": _intake(),
        "questionnaires": questionnaires.forms(clinic),
    }


def _intake() -> dict[str, Any]:
    def asked(question: Question) -> dict[str, Any]:
        return {
            "key": question.key,
            "text": _(question.text),
            "kind": question.kind,
            "options": [[value, _(text)] for value, text in question.options.items()],
            "most": question.most,
            "when": [test._asdict() for test in question.when],
        }

    return {
        "max_headaches": questions.MAX_HEADACHES,
        "pages": [
            {"title": _(title), "about": about, "questions": [asked(q) for q in listed if q.text]}
            for title, about, listed in questions.PAGES
        ],
        "flags": [
            {
                "urgency": flag.urgency.name.lower(),
                "sign": flag.sign,
                "tests": [test._asdict() for test in flag.tests],
            }
            for flag in flags.FLAGS
            if flag.urgency.is_red_flag
        ],
    }
