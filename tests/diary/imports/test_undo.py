"""Who may undo an import, and what an undo keeps and takes with it."""

import pytest

from diary.models import AuditEvent, CheckIn, Import
from tests.clinic.treatments.helpers import inject
from tests.commands import command
from tests.diary.accounts.helpers import make_staff, signed_in
from tests.diary.record.helpers import log_days
from tests.files import shown, upload

DATA = "/clinic/north/data"
MAY = "date,headache\n" + "".join(f"2026-05-{day:02},yes\n" for day in range(1, 21))


def stored(client, page, content, name="diary.csv"):
    path, _ = upload(client, page, content, name)
    client.post(path, shown(client, path) | {"store": ""})
    return path


def test_a_patient_is_not_shown_the_name_of_a_staff_file(api, staff):
    path = stored(api.client, "/diary/data", MAY)
    stored(staff, DATA, "id,date,headache\np1,2026-06-01,no\n", "Bo Lind and others.csv")
    page = api.client.post(path, {"undo": ""}).text
    assert "Ask them to undo that first" in page
    assert "Lind" not in page


@pytest.mark.parametrize("who", ["nurse", "administrator"])
def test_only_the_importer_or_an_administrator_may_undo(clinic, staff, who):
    nurse, other = (signed_in(make_staff(clinic, role)) for role in ("nurse", "clinician"))
    path = stored(nurse, DATA, "id,date,headache\na,2026-06-01,no\n")
    assert 'name="undo"' not in other.get(path).text
    assert other.post(path, {"undo": ""}).status_code == 403
    assert CheckIn.objects.exists()
    allowed = nurse if who == "nurse" else staff
    assert 'name="undo"' in allowed.get(path).text
    allowed.post(path, {"undo": ""})
    assert not CheckIn.objects.exists()


def test_the_trail_outlives_a_patient_whom_the_undo_removes(clinic, api, staff):
    path = stored(staff, DATA, "id,date,headache\nnew,2026-06-01,no\n")
    staff.get(f"/api/v1/patients/{clinic.patients.get(reference='new').pk}/record.csv").getvalue()
    before = set(AuditEvent.objects.values_list("pk", flat=True))
    staff.post(path, {"undo": ""})
    assert not clinic.patients.filter(reference="new").exists()
    assert before < set(AuditEvent.objects.values_list("pk", flat=True))
    page = staff.get("/clinic/north/audit", {"patient": "new"})
    actions = [row.event.action for row in page.context["rows"]]
    assert (actions[:2], actions[-1]) == (["import.undo", "export"], "patient.create")
    assert "Removed by undoing an import" in page.text
    assert "Nobody else has opened" in api.client.get("/diary/access").text
    stored(staff, DATA, "id,date,headache\nnew,2026-06-01,no\n")
    again = staff.get("/clinic/north/audit", {"patient": "new", "kind": "Imports"}).context["rows"]
    assert [row.event.action for row in again] == ["import", "import.undo", "import"]


def test_an_undo_keeps_a_new_patient_for_whom_another_file_is_waiting(clinic, staff):
    path = stored(staff, DATA, "id,date,headache\nnew,2026-06-01,no\n")
    waiting, _ = upload(staff, f"/clinic/north/patients/{clinic.patients.get().pk}/data", MAY)
    staff.post(path, {"undo": ""})
    assert "What will be stored" in staff.get(waiting).text


def counted(patient):
    return patient.baselines.get().counts["headache"]["count"]


@pytest.mark.parametrize("by_patient", [True, False])
def test_a_baseline_that_counted_the_file_is_counted_again(api, staff, patient, by_patient):
    client = api.client if by_patient else staff
    page = "/diary/data" if by_patient else f"/clinic/north/patients/{patient.pk}/data"
    api.add("check-ins", date="2026-05-25", headache=True)
    path = stored(client, page, MAY + "2026-05-21,no\n")
    inject(staff, patient, "2026-05-29")
    assert counted(patient) == 21
    client.post(path, {"undo": ""})
    assert counted(patient) == 1


@pytest.mark.parametrize("file_is", ["later", "of other days"])
def test_a_baseline_that_never_counted_the_file_stays_frozen(load, staff, patient, clock, file_is):
    if file_is == "of other days":
        load(MAY.replace("-05-", "-03-"), "--patient", "p1")
    inject(staff, patient, "2026-05-29")
    clock.shift(60)
    if file_is == "later":
        load(MAY, "--patient", "p1")
    log_days(patient, "y", days_ago=20)
    command("undo_import", Import.objects.get().pk, "--clinic", "north")
    assert counted(patient) == 0
