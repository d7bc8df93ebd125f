from tests.diary.accounts.helpers import make_staff, signed_in


def test_a_taken_reference_is_a_field_error_that_keeps_what_was_typed(patient, staff):
    page = staff.post("/clinic/north/patients/new", {"reference": "p1", "name": "Typed"}).text
    assert "already has this reference" in page
    assert 'value="Typed"' in page


def test_a_nurse_cannot_confirm_a_diagnosis(clinic, patient):
    for role, stored in (("nurse", None), ("clinician", True)):
        signed_in(make_staff(clinic, role)).post(
            f"/clinic/north/patients/{patient.pk}/edit",
            {"reference": "p1", "chronic_migraine": "true"},
        )
        patient.refresh_from_db()
        assert patient.chronic_migraine is stored


def test_saving_details_keeps_what_a_colleague_entered_meanwhile(patient, staff):
    path = f"/clinic/north/patients/{patient.pk}/edit"
    staff.post(path, {"reference": "p1", "authorised_until": "2027-01-01"})
    staff.post(
        path,
        {
            "reference": "p1",
            "name": "José Álvarez",
            "authorised_until": "",
            "initial-authorised_until": "",
        },
    )
    patient.refresh_from_db()
    assert str(patient.authorised_until) == "2027-01-01"
    assert "José Álvarez" in staff.get("/clinic/north/patients/?q=ALVAREZ+josé").text
