from clinic.prediction import scoring
from diary.accounts import clinics
from tests.diary.record.helpers import log_days


def test_a_patient_sees_a_forecast_only_where_the_clinic_shows_it(api, patient, clinic):
    log_days(patient, "yn")
    scoring.score_due()
    assert api.get("summary")["forecast"] is None
    assert api.send("get", "forecast").status_code == 403
    clinics.change_settings(clinic, None, shows_forecast=True)
    assert api.get("summary")["forecast"]["status"] == "ready"
