import re
from datetime import timedelta
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from clinic.administration import staff as staff_service
from clinic.administration.audit import presenter
from clinic.administration.audit import views as view
from clinic.fhir import tokens
from diary.accounts import audit, clinics
from diary.accounts.audit_actions import Action
from diary.models import AuditEvent
from tests.commands import command
from tests.diary.accounts.helpers import make_clinic, make_patient, make_staff, signed_in

AUDIT = "/clinic/north/audit"


def words(response):
    assert response.status_code == 200
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def shown(staff, **filters):
    return [row.event.action for row in staff.get(AUDIT, filters).context["rows"]]


def test_edits_show_their_earlier_values(clinic, patient, api, staff):
    attack = api.add("attacks", start="2026-06-14T08:00:00+00:00", intensity=7, notes="<i>old")
    api.patch(f"attacks/{attack['id']}", intensity=3, notes="new")
    api.send("delete", f"attacks/{attack['id']}")
    nurse = make_staff(clinic, "nurse")
    clinics.change_patient(patient, nurse, clinician_id=nurse.pk, birth_year=1980)
    clinics.change_patient(patient, nurse, clinician_id=None, birth_year=1981)
    AuditEvent.objects.create(
        clinic=patient.clinic, patient=patient, action="fax.sent_twice", detail={"pages": [1, 2]}
    )
    staff.get(f"/clinic/north/patients/{patient.pk}/")
    staff.get(f"/api/v1/patients/{patient.pk}/days")
    text = words(staff.get(AUDIT))
    assert re.search("Opened the record API: days .* Opened the record page: chart", text)
    assert re.search(r"The patient .{30,60} Attack \S+, before — intensity: 7; notes: <i>old", text)
    assert re.search(r"Attack \S+ was deleted", text)
    assert "Before — birth year: 1980; clinician: nurse@north.example" in text
    assert "Fax: sent twice pages: 1, 2" in text
    assert shown(staff, kind="Other") == ["fax.sent_twice"]


def test_filters(clinic, patient, staff, clock):
    clinics.change_settings(clinic, None, timezone="Pacific/Auckland")
    nurse, other = make_staff(clinic, "nurse"), make_patient(clinic, "p2")
    audit.log(Action.EXPORT, make_patient(make_clinic("south"), "p1"), nurse)
    audit.log(Action.EXPORT, patient, nurse)
    clock.shift(timedelta(1))
    audit.log(Action.NOTE_WRITE, other, nurse)
    staff_service.change_role(nurse.memberships.get(), None, None)
    assert shown(staff, person=nurse.pk) == ["note.write", "export"]
    assert shown(staff, person=nurse.pk, last="2026-06-16") == ["export"]
    assert shown(staff, person=nurse.pk, first="2026-06-17") == ["note.write"]
    assert shown(staff, patient="p1") == ["export", "patient.create"]
    assert shown(staff, patient="p1", kind="Reads") == ["record.read"]  # The look just above.
    assert shown(staff, patient="p2", person=nurse.pk, kind="Exports") == []
    for wrong, problem in {
        "patient=p9": "No patient has the reference",
        "first=2026-06-02&last=2026-06-01": "before the first date",
        "before=x": "is damaged",
    }.items():
        assert problem in words(staff.get(f"{AUDIT}?{wrong}"))
    assert signed_in(make_staff(clinic)).get(AUDIT).status_code == 403


def test_pages_miss_and_repeat_nothing(clinic, patient, staff, monkeypatch):
    monkeypatch.setattr(view, "PER_PAGE", 2)
    for action in (Action.IMPORT, Action.IMPORT_UNDO, Action.IMPORT):
        audit.log_each(action, [clinic, patient])  # Each pair shares its time.
    ids, cursor = [], ""
    for _ in range(3):
        context = staff.get(AUDIT, {"kind": "Imports", "before": cursor}).context
        ids, cursor = ids + [row.event.pk for row in context["rows"]], context["older"]
    assert (ids, cursor) == (list(range(ids[0], ids[0] - 6, -1)), "")


@pytest.mark.parametrize(
    ("filters", "index"), [("", "clinic"), ("person", "actor"), ("patient person", "patient")]
)
def test_a_page_reads_the_narrowest_index_and_counts_nothing(
    clinic, patient, staff, filters, index
):
    values = {"patient": "p1", "person": clinic.memberships.get().user_id}
    with CaptureQueriesContext(connection) as queries:
        staff.get(AUDIT, {name: values[name] for name in filters.split()})
    reads = [query["sql"] for query in queries if 'FROM "diary_auditevent"' in query["sql"]]
    assert reads
    assert not [query for query in reads if "COUNT" in query]
    if connection.vendor == "sqlite":
        query = next(query for query in reads if "LIMIT 51" in query)
        plan = str(connection.cursor().execute(f"EXPLAIN QUERY PLAN {query}").fetchall())
        assert f"audit_by_{index}" in plan
        assert "TEMP B-TREE" not in plan


def test_a_patient_sees_who_opened_or_exported_their_record(clinic, staff, client):
    command("export", "days", "--clinic", "north")  # Before they were a patient here.
    patient, other = make_patient(clinic, "p1"), make_patient(clinic, "p2")
    own = signed_in(patient.user)
    own.get(f"/api/v1/patients/{patient.pk}/days")
    signed_in(make_staff(clinic, "nurse")).get(f"/clinic/north/patients/{other.pk}/attacks")
    assert "Nobody else has opened" in words(own.get("/diary/access"))

    for _ in range(2):
        staff.get(f"/clinic/north/patients/{patient.pk}/attacks")
    command("export", "days", "--clinic", "north")
    own.get(f"/api/v1/patients/{patient.pk}/record.fhir")
    maker = clinic.memberships.get(role="administrator")
    secret = tokens.issue(maker, name="Hospital", types=["Patient"], days=1)
    client.get("/fhir/Patient", headers={"Authorization": f"Bearer {secret}"})
    assert (
        "15 Jun 2026 Hospital, a connected system 12:00 · Opened your record "
        "You 12:00 · Exported or printed your record "
        "The person who runs the server 12:00 · Exported data on all of the clinic’s patients "
        "administrator@north.example 12:00 · Opened your record Back"
    ) in words(own.get("/diary/access"))
    assert (
        staff.get("/diary/access").status_code
        == own.get("/diary/access?before=x").status_code
        == 404
    )


def test_every_action_has_a_kind_to_filter_by():
    assert [action for action in Action if presenter.kind_of(action) == presenter.OTHER] == []
