import re
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.test import Client
from fhir.resources.R4B.capabilitystatement import CapabilityStatement
from fhir.resources.R4B.operationoutcome import OperationOutcome

from clinic.administration import staff as staff_service
from clinic.fhir import tokens
from clinic.fhir.resources import TYPES
from clinic.models import FhirToken
from diary.accounts import devices
from diary.models import AuditEvent
from tests.clinic.fhir.records import codes, exported, fill, valid
from tests.commands import command
from tests.diary.accounts.helpers import make_clinic, make_patient, make_staff, signed_in
from tests.diary.record.helpers import log_days


@pytest.fixture
def maker(clinic):
    return make_staff(clinic, "administrator").memberships.get()


def bearer(secret):
    return Client(headers={"Authorization": f"Bearer {secret}"}, enforce_csrf_checks=True)


def system(maker, types=TYPES, patient=None):
    return bearer(tokens.issue(maker, name="Records system", types=types, days=30, patient=patient))


def pages(client, url):
    while url:
        response = client.get(url)
        assert response.status_code == 200, response.content
        yield valid(response.content)
        url = next((x["url"] for x in response.json()["link"] if x["relation"] == "next"), None)


def found(client, path):
    return [row for page in pages(client, f"/fhir/{path}") for row in page]


def refused(response):
    OperationOutcome.model_validate_json(response.content)
    return response.status_code


def test_every_listed_parameter_works(maker, patient, client):
    fill(patient)
    statement = CapabilityStatement.model_validate_json(client.get("/fhir/metadata").content)
    reader = system(maker, patient=patient)
    assert [row.type for row in statement.rest[0].resource] == list(TYPES)
    for row in statement.rest[0].resource:
        assert found(reader, row.type)
        for name, kind in ((p.name, p.type) for p in row.searchParam):
            assert found(reader, f"{row.type}?{name}={'1999' if kind == 'date' else 'false'}") == []


def test_everything_and_each_read_agree_with_the_download(maker, patient):
    fill(patient)
    reader, download = system(maker), {row["id"]: row for row in exported(patient)}
    served = found(reader, f"Patient/{patient.uid.hex}/$everything?_count=7")
    assert len(served) == len(download)
    assert {row["id"]: row for row in served} == download
    for row in served:
        assert reader.get(f"/fhir/{row['resourceType']}/{row['id']}").json() == row


def test_a_new_entry_does_not_shift_the_pages(maker, patient):
    log_days(patient, "ynyn")
    paged = pages(system(maker), "/fhir/Observation?patient.identifier=p1&_count=2")
    first = next(paged)
    log_days(patient, "y", days_ago=20)
    dates = [row["effectiveDateTime"][-2:] for page in (first, *paged) for row in page]
    assert dates == ["11", "12", "13", "14"]


def test_searches(maker, patient):
    fill(patient)
    reader = system(maker)
    for query, expected in {
        "code=http://loinc.org|72514-3": ["pain"],
        "code=http://snomed.info/sct|72514-3": [],
        "code=hit6,attack": ["hit6", "attack"],
        "code=hit6&code=attack": [],
        "date=2026-06-01": ["hit6"],
        "date=lt2026-06-07": ["hit6"],
        "date=le2026-06-07": ["hit6", "headache_day"],
        "code=attack,pain&date=ge2026-06-14": ["attack"],
        "code=attack,pain&date=2026-06-13": ["pain"],
        "code=pain&date=2026-06-13T17:30Z": ["pain"],
        "code=pain&date=gt2026-06-13T19:29:00+02:00": ["pain"],
        "code=pain&date=gt2026-06-13T19:30:00+02:00": [],
        "code=hit6&date=2026-06&date=2026": ["hit6"],
    }.items():
        rows = found(reader, f"Observation?subject=Patient/{patient.uid.hex}&{query}")
        assert [codes(row["code"])[-1] for row in rows] == expected, query
    [course] = found(reader, "MedicationStatement?patient.identifier=p1&effective=gt2026-07")
    assert course["status"] == "active"


def test_what_is_not_understood_is_refused(maker, patient):
    reader = system(maker)
    for query in (
        *("colour=red", "code:not=hit6", "code=", "code=a,", "code=|", "_sort=date", "patient="),
        *("date=yesterday", "date=ap2026", "date=2026-02-30", "date=9999", "_count=-1"),
        *("patient.identifier=%00", "code=" + ",".join("a" * 21)),
    ):
        response = reader.get(f"/fhir/Observation?patient.identifier=p1&{query}")
        assert refused(response) == 400, query
    assert refused(reader.get("/fhir/Observation")) == 400
    assert refused(reader.get("/fhir/Patient?name=x")) == 400
    assert refused(reader.get(f"/fhir/Patient/{patient.uid.hex}/$everything?_since=2026")) == 400
    for path in ("", "Encounter", "Patient/1", "Patient/1/_history/1"):
        assert refused(reader.get(f"/fhir/{path}")) == 404
    assert refused(reader.post("/fhir/Patient")) == 405
    assert refused(reader.get("/fhir/Patient?_format=xml")) == 406
    assert refused(reader.get("/fhir/Patient", headers={"Accept": "application/fhir+xml"})) == 406
    assert not AuditEvent.objects.filter(action="fhir.read")


def test_a_token_reaches_only_its_clinic_types_and_patient(clinic, maker, patient):
    neighbour, outsider = make_patient(clinic, "p2"), make_patient(make_clinic("south"), "p3")
    for person in (patient, neighbour, outsider):
        fill(person)
    for reader, hidden in ((system(maker), outsider), (system(maker, patient=patient), neighbour)):
        assert hidden.uid.hex not in [row["id"] for row in found(reader, "Patient?_count=1")]
        assert found(reader, f"Observation?patient={hidden.uid.hex}") == []
        assert found(reader, f"Observation?patient.identifier={hidden.reference}") == []
        assert refused(reader.get(f"/fhir/Observation/{exported(hidden)[1]['id']}")) == 404
        assert refused(reader.get(f"/fhir/Patient/{hidden.uid.hex}/$everything")) == 404
    narrow, path = system(maker, ["Patient", "Condition"]), f"Patient/{patient.uid.hex}/$everything"
    assert {row["resourceType"] for row in found(narrow, path)} == {"Patient", "Condition"}
    assert refused(narrow.get(f"/fhir/{path}?_type=Observation")) == 403
    assert refused(narrow.get("/fhir/Observation?patient.identifier=p1")) == 403
    assert refused(narrow.get(f"/fhir/Condition/{exported(patient)[1]['id']}")) == 404


def test_reads_are_audited_for_each_patient(clinic, maker, patient):
    other, reader = make_patient(clinic, "p2"), system(maker)
    assert len(found(reader, "Patient?_count=1")) == 2
    found(reader, "Condition?patient.identifier=p2")
    reads = AuditEvent.objects.filter(action="fhir.read", detail__token="Records system")
    assert [row.patient for row in reads.order_by("pk")] == [patient, other, other]


def test_fhir_tokens_and_other_credentials_do_not_mix(maker, patient):
    assert system(maker).get("/api/v1/patients").status_code == 401
    api_token, _ = devices.issue_token(maker.user)
    for client in (Client(), signed_in(maker.user), bearer(api_token), bearer("")):
        assert refused(client.get("/fhir/Patient")) == 401


@pytest.mark.parametrize("end", ["expiry", "demotion", "reinstatement", "removal"])
def test_a_token_ends(clinic, maker, clock, end):
    clinic.memberships.create(user=make_staff(make_clinic("south")), role="administrator")
    reader = system(maker)
    staff_service.change_role(maker, "administrator", None)
    assert reader.get("/fhir/Patient").status_code == 200
    if end == "expiry":
        clock.shift(timedelta(30, 1))
    else:
        staff_service.change_role(maker, None if end == "removal" else "nurse", None)
    if end == "reinstatement":
        staff_service.change_role(maker, "administrator", None)
    assert refused(reader.get("/fhir/Patient")) == 401


def test_an_administrator_makes_and_revokes_a_token_on_the_page(clinic, staff, patient):
    path, form = "/clinic/north/settings/fhir", {"name": "EHR", "types": ["Patient"], "days": 5}
    assert path in staff.get("/clinic/north/settings").text
    assert signed_in(make_staff(clinic)).post(path, form).status_code == 403
    assert "No patient has the reference" in staff.post(path, form | {"patient": "p9"}).text
    secret = re.search(r'value="(fhir_.+?)"', staff.post(path, form).text)[1]
    assert secret not in staff.get(path).text + str(FhirToken.objects.values())
    assert len(found(bearer(secret), "Patient")) == 1
    pk = FhirToken.objects.get().pk
    outsider = signed_in(make_staff(make_clinic("south"), "administrator"))
    assert outsider.post(f"/clinic/south/settings/fhir/{pk}").status_code == 404
    staff.post(f"{path}/{pk}")
    assert refused(bearer(secret).get("/fhir/Patient")) == 401


def test_the_command(maker, patient):
    def run(*arguments):
        return command("fhir_token", *arguments, "--clinic", "north").strip()

    create = ("create", "--name", "EHR", "--administrator", maker.user.email, "--types", "Patient")
    for wrong in (
        ("--types", "Pateint"),
        ("--days", 400),
        ("--administrator", "x"),
        ("--patient", ""),
    ):
        with pytest.raises(CommandError, match=wrong[0]):
            run(*create, *wrong)
    reader = bearer(run(*create, "--patient", "p1"))
    assert len(found(reader, "Patient")) == 1
    pk, *listed = run("list").split("\t")
    assert listed == ["EHR", "p1", "Patient", "2026-09-13"]
    run("revoke", "--id", pk)
    assert refused(reader.get("/fhir/Patient")) == 401
