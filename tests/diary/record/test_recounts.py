from diary.accounts import clinics
from diary.record import recounts
from tests.commands import exported
from tests.diary.accounts.helpers import make_patient
from tests.diary.api.helpers import Api

DOWNLOAD = "/clinic/north/export?format=csv&kind="


def test_a_new_migraine_rule_is_applied_in_turns_and_never_mixed_unsaid(clinic, staff, monkeypatch):
    monkeypatch.setattr(recounts, "RECOUNTS_A_SWEEP", 1)
    patients = [make_patient(clinic, name) for name in "abc"]
    for patient in patients:
        Api(patient).add("attacks", start="2026-06-01T09:00Z", end="2026-06-01T10:00Z")
        Api(patient).add("doses", at="2026-06-01T09:00Z", drug="Sumatriptan")

    def waiting():
        charts = (staff.get(f"/clinic/north/patients/{patient.pk}/") for patient in patients)
        return sum("waiting to be recounted" in chart.text for chart in charts)

    assert {day["migraine"] for day in exported("days", clinic)} == {"yes"}
    clinics.change_settings(clinic, None, migraine_rule="four_hours")
    assert waiting() == 3
    recounts.recount_due()
    assert waiting() == 2
    refused = staff.get(DOWNLOAD + "days")
    assert (refused.status_code, "being recounted" in refused.text) == (503, True)
    assert "Export the clinic’s data" in refused.text
    fhir = staff.get(f"/api/v1/patients/{patients[-1].pk}/record.fhir")
    assert (fhir.status_code, "being recounted" in fhir.json()["detail"]) == (503, True)
    assert (staff.get(DOWNLOAD + "record").status_code, waiting()) == (200, 2)
    assert {day["migraine"] for day in exported("days", clinic)} == {"no"}
    assert (staff.get(DOWNLOAD + "days").status_code, waiting()) == (200, 0)
