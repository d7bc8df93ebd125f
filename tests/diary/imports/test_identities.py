"""A file whose patient is not the one who has that reference here."""

import pytest
from django.core.management import CommandError

from diary.models import CheckIn
from tests import files
from tests.diary.accounts.helpers import make_patient
from tests.files import shown, upload

OURS = {"name": "Ana Ruiz", "birth_year": 1980, "sex": "female"}
THEIRS = {"name": "Bo Lind", "birth_year": 1955, "sex": "male"}
BOTH = ("Ana Ruiz, born 1980, female", "Bo Lind, born 1955, male")


@pytest.fixture
def patient(clinic):
    return make_patient(clinic, "p1", **OURS)


def rows(reference, details):
    day = {"kind": "check_in", "id": "2026-06-01", "date": "2026-06-01", "headache": True}
    return [{"patient": reference} | row for row in ({"kind": "patient", **details}, day)]


def record(reference="p1", details=THEIRS):
    return files.record(*rows(reference, details))


def diarists():
    return sorted(CheckIn.objects.values_list("patient__reference", "patient__name"))


@pytest.mark.parametrize("options", [[], ["--dry-run"], ["--patient", "p1"]])
def test_the_command_stops_shows_both_and_offers_a_reference(load, patient, options):
    with pytest.raises(CommandError) as refusal:
        load(record(), *options)
    assert all(text in str(refusal.value) for text in (*BOTH, "--new-reference p1=p1-2"))
    assert diarists() == []
    for _ in range(2):
        assert "Bo Lind" in load(record(), *options[1:] and options, "--new-reference", "p1=p1-2")
    assert diarists() == [("p1-2", "Bo Lind")]


def test_the_command_takes_a_confirmation_but_not_a_reference_in_use(load, patient, clinic):
    make_patient(clinic, "p2")
    for option, problem in (
        ("p1=p2", "in use"),
        ("p1=P2", "only in case"),
        ("p9=p3", "no patient"),
    ):
        with pytest.raises(CommandError, match=problem):
            load(record(), "--new-reference", option)
    load(record(), "--same-person", "p1")
    assert diarists() == [("p1", "Ana Ruiz")]


@pytest.mark.parametrize(
    ("content", "stops"),
    [
        *((record(details=OURS | {name: THEIRS[name]}), True) for name in THEIRS),
        (record(details=OURS | {"name": "Eva Ruiz"}), True),
        (record(details=OURS | {"name": "RUÍZ, Ana María"}), False),
        (record(details={}), False),
        ("patient,date,headache,sex\np1,2026-06-01,no,m\n", True),
        ("patient,date,headache,age\np1,2026-06-01,no,20\n", True),
        ("patient,date,headache,age\np1,2026-06-01,no,43\n", False),
    ],
    ids=range(9),
)
def test_what_counts_as_someone_else(staff, patient, content, stops):
    assert ("may be about someone else" in upload(staff, "/clinic/north/data", content)[1]) == stops


@pytest.mark.parametrize("place", ["data", "patients/{}/data"])
@pytest.mark.parametrize(
    ("who", "stored"), [("other", ("p1-2", "Bo Lind")), ("same", ("p1", "Ana Ruiz"))]
)
def test_the_page_stops_shows_both_and_offers_a_reference(staff, patient, place, who, stored):
    path, page = upload(staff, f"/clinic/north/{place.format(patient.pk)}", record())
    assert all(text in page for text in BOTH)
    assert "is required" in staff.post(path, shown(staff, path) | {"store": ""}).text
    assert "not in use" in staff.post(path, {"who_0": "other", "reference_0": "P1"}).text
    page = staff.post(path, shown(staff, path) | {"who_0": who, "store": ""}, follow=True).text
    assert f"{BOTH[1]} → patient {stored[0]} (" in page
    assert diarists() == []
    staff.post(path, shown(staff, path) | {"store": ""})
    assert diarists() == [stored]


def test_a_file_of_several_asks_only_about_those_who_differ(staff, patient, clinic):
    make_patient(clinic, "p2", **OURS)
    content = files.record(*rows("p1", THEIRS), *rows("p2", OURS), *rows("p1-2", {"name": "Cy"}))
    path, _ = upload(staff, "/clinic/north/data", content)
    for answer in ({"who_0": "other"}, {"store": ""}):
        staff.post(path, shown(staff, path) | answer)
    assert diarists() == [("p1-2", "Cy"), ("p1-3", "Bo Lind"), ("p2", "Ana Ruiz")]


def test_a_patient_is_stopped_and_shown_nobodys_details(api, clinic):
    make_patient(clinic, "p2", name="Cy Marsh")
    path, page = upload(api.client, "/diary/data", record("p2"))
    assert "may be about someone else" in page
    page += api.client.post(path, {"store": "", "who_0": "other", "reference_0": "x"}).text
    assert diarists() == []
    page += api.client.post(path, {"is_mine": "on"}, follow=True).text
    assert not any(text in page for text in ("Bo Lind", "1955", "Cy Marsh"))
    api.client.post(path, shown(api.client, path) | {"store": ""})
    assert diarists() == [("p1", "Ana Ruiz")]
