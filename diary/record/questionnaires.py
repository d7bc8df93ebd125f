"""Questionnaires as a clinic words them, and a patient's scores."""

from datetime import timedelta
from typing import Any

from django.utils.translation import gettext as _

from diary import sql
from diary.models import Clinic, Patient, Questionnaire, Wording
from diary.rules.questionnaires import INSTRUMENTS, Instrument
from diary.rules.questionnaires.instrument import SHIPPED_WORDING


def wording_note(instrument: str, wording: str) -> str:
    """Goes beside a score wherever it shows."""
    if wording == SHIPPED_WORDING:
        text = _("Scored from Cephalog’s own prompts, not the official %(name)s wording.")
    else:
        text = _("Scored from the clinic’s licensed %(name)s wording.")
    return text % {"name": INSTRUMENTS[instrument].name}


def wordings(clinic: Clinic, instrument: str) -> list[str]:
    """Retired texts too: a phone may have been offline since one was in use."""
    return [SHIPPED_WORDING, *(row.key for row in clinic.wordings.filter(instrument=instrument))]


def forms(clinic: Clinic) -> list[dict[str, Any]]:
    licensed = {wording.instrument: wording for wording in clinic.wordings.filter(in_use=True)}
    return [_form(clinic, instrument, licensed.get(key)) for key, instrument in INSTRUMENTS.items()]


def _form(clinic: Clinic, instrument: Instrument, text: Wording | None) -> dict[str, Any]:
    prompts = text.prompts if text else [_(item.prompt) for item in instrument.items]
    wording = text.key if text else SHIPPED_WORDING
    return {
        "instrument": instrument.key,
        "name": instrument.name,
        "wording": wording,
        "wording_note": wording_note(instrument.key, wording),
        "introduction": text.introduction if text else _(instrument.introduction),
        "notice": text.notice if text else "",
        "options": text.options if text else [_(option) for option in instrument.options],
        "score_range": instrument.score_range,
        "interval_days": clinic.interval_days(instrument.key),
        "items": [
            {
                "key": item.key,
                "prompt": prompt,
                "values": list(item.values),
                "shares_with": item.shares_with,
            }
            for item, prompt in zip(instrument.items, prompts, strict=True)
        ],
    }


def histories(patient: Patient) -> dict[str, dict[str, Any]]:
    """For each instrument, its scores from the oldest, and when it is next due."""
    scores: dict[str, list[dict[str, Any]]] = {key: [] for key in INSTRUMENTS}
    names = ("key", "instrument", "date", "score", "band", "wording")
    scored = "patient_id = %s AND NOT deleted AND score IS NOT NULL ORDER BY date, id"
    for row in sql.dicts(Questionnaire, names, scored, patient.pk):
        key, row["id"] = row["instrument"], row.pop("key")
        earlier = scores[key][-1] if scores[key] else None
        comparable = earlier is not None and earlier["wording"] == row["wording"]
        change = row["score"] - earlier["score"] if earlier and comparable else None
        scores[key].append(
            {
                **row,
                "band": _(row["band"]),
                "wording_note": wording_note(key, row["wording"]),
                "change": change,
                "meaningful": None if change is None else INSTRUMENTS[key].is_meaningful(change),
            }
        )

    def due_on(key: str) -> Any:
        if not (interval := patient.clinic.interval_days(key)):
            return None
        return scores[key][-1]["date"] + timedelta(interval) if scores[key] else patient.today()

    return {key: {"scores": scores[key], "due_on": due_on(key)} for key in INSTRUMENTS}
