"""A questionnaire that is listed in `diary.rules.questionnaires` works everywhere."""

import io

import pytest
from pypdf import PdfReader

from diary.rules.questionnaires import INSTRUMENTS, Instrument
from diary.rules.questionnaires.instrument import Item
from tests.clinic.fhir import records
from tests.commands import exported

NEW = Instrument(
    key="new2",
    name="NEW-2",
    introduction="Think back a week.",
    items=(Item("sleep", "Lost sleep", range(3)), Item("plans", "Changed plans", range(3))),
    options=("Never", "Once", "Often"),
    bands={0: "Untroubled", 2: "Troubled"},
    default_interval_days=7,
)


@pytest.mark.parametrize("instrument", [*INSTRUMENTS.values(), NEW], ids=lambda found: found.key)
def test_a_listed_questionnaire_needs_no_other_code(instrument, monkeypatch, patient, api, staff):
    key, name = instrument.key, instrument.name
    monkeypatch.setitem(INSTRUMENTS, key, instrument)
    answers = {item.key: min(item.values) for item in instrument.items}
    score = instrument.score_range[0]
    band, chart = instrument.band(score), f"/clinic/north/patients/{patient.pk}/"

    form = next(form for form in api.get("setup")["questionnaires"] if form["instrument"] == key)
    assert [item["key"] for item in form["items"]] == list(answers)
    assert f"Days between {name} questionnaires" in staff.get("/clinic/north/settings").text
    assert name in staff.get(f"/clinic/north/settings/wording/{key}").text

    assert f"{chart}paper/{key}" in staff.get(f"{chart}paper").text
    staff.post(f"{chart}paper/{key}", answers | {"date": "2026-06-01"})
    (stored,) = api.get("questionnaires")
    if instrument is not NEW:  # The API reads the list once, at start-up.
        assert api.patch(f"questionnaires/{stored['id']}", instrument=key, answers=answers)

    (latest,) = api.get("summary")["questionnaires"][key]["scores"]
    assert (latest["score"], latest["band"]) == (score, band)
    assert f'{score} <span class="muted">{band}' in staff.get(chart).text
    pdf = staff.get(f"/api/v1/patients/{patient.pk}/summary.pdf").content
    assert f"{name} {score} (" in PdfReader(io.BytesIO(pdf)).pages[0].extract_text()
    (row,) = (row for row in exported("record", patient.clinic) if row["kind"] == "questionnaire")
    assert (row["instrument"], row["score"]) == (key, str(score))
    (observation,) = records.having(records.exported(patient), key)
    assert observation["valueInteger"] == score
