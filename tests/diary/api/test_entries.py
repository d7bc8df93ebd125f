from uuid import uuid4

import pytest

from diary.models import ENTRY_MODELS, AuditEvent
from tests.diary.record.helpers import hit6, log_days

START = "2026-06-01T09:00:00+02:00"


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("attacks", {}, "start"),
        ("attacks", {"start": "2026-06-01T09:00"}, "start"),
        ("attacks", {"start": "2026-06-16T09:00Z"}, "start"),
        ("attacks", {"start": "0001-01-01T00:00+14:00"}, "start"),
        ("attacks", {"start": START, "end": "2026-06-01T08:00+02:00"}, "end"),
        ("attacks", {"start": "2020-01-01T00:00Z", "end": START}, "end"),
        ("attacks", {"start": START, "intensity": 11}, "intensity"),
        ("attacks", {"start": START, "intesity": 5}, "intesity"),
        ("attacks", {"start": START, "aura": ["smell"]}, "aura"),
        ("attacks", {"start": START, "notes": "a\0b"}, "notes"),
        ("attacks", {"start": START, "id": "1"}, "id"),
        ("doses", {"at": START, "drug": ""}, "drug"),
        ("check-ins", {"date": "2026-02-30"}, "date"),
        ("check-ins", {"date": "2026-06-17"}, "date"),
        ("check-ins", {"date": "2026-06-01", "sleep_hours": "nan"}, "sleep_hours"),
        ("check-ins", {"date": "2026-06-01", "headache": False, "intensity": 8}, "intensity"),
        (
            "questionnaires",
            hit6("2026-06-01", [6] * 6)
            | {"instrument": "midas", "answers": {"home_missed": 90, "home_halved": 3}},
            "answers",
        ),
        ("courses", {"date": "2026-06-02", "drug": "x", "stopped_on": "2026-06-01"}, "stopped_on"),
        ("questionnaires", hit6("2026-06-01", [6, 6, 6, 6, 6, 7]), "answers"),
        ("questionnaires", hit6("2026-06-01", [6] * 6, "licensed-9"), "wording"),
        ("red-flags", {"at": START, "sign": "itch"}, "sign"),
    ],
)
def test_a_bad_entry_names_its_field_and_stores_nothing(api, path, body, field):
    response = api.send("post", path, body)
    assert (response.status_code, list(response.json())) == (400, [field])
    assert not any(model.objects.exists() for model in ENTRY_MODELS.values())


@pytest.mark.parametrize(
    ("body", "status"),
    [("{", 400), ("[]", 400), ('{"a":' * 500 + "1" + "}" * 500, 400), (" " * 2_000_001, 413)],
    ids=["cut short", "a list", "nested", "oversized"],
)
def test_a_bad_body_is_refused(api, body, status):
    response = api.client.post(api.root + "attacks", body, content_type="application/json")
    assert response.status_code == status
    assert "request" in response.json()["detail"]


def test_posting_again_adds_nothing_and_never_overwrites(api):
    body = {"id": str(uuid4()), "start": START, "intensity": 4}
    assert [api.send("post", "attacks", body).status_code for _ in range(3)] == [201, 200, 200]
    assert api.send("post", "attacks", body | {"intensity": 9}).status_code == 409
    assert [attack["intensity"] for attack in api.get("attacks")] == [4]
    api.send("delete", f"attacks/{body['id'].upper()}")
    assert (api.send("post", "attacks", body).status_code, api.get("attacks")) == (409, [])


def test_an_edit_keeps_the_earlier_value_and_a_stale_one_is_refused(api):
    attack = api.add("attacks", start=START, intensity=4)
    path = f"attacks/{attack['id']}"
    api.patch(path, intensity=6, version=attack["version"])
    assert (
        api.send("patch", path, {"intensity": 9, "version": attack["version"]}).status_code == 409
    )
    assert AuditEvent.objects.latest("pk").detail["history"][0]["earlier"] == {"intensity": 4}


def test_a_deleted_check_in_starts_afresh(api):
    api.add("check-ins", date="2026-06-01", headache=True, stress=8)
    api.send("delete", "check-ins/2026-06-01")
    assert api.add("check-ins", date="2026-06-01", headache=False)["stress"] is None


def test_lists_take_a_period(api, patient):
    log_days(patient, "ynyn")
    assert len(api.get("days?first=2026-06-12&last=2026-06-13")) == 2
    assert list(api.send("get", "days?first=soon").json()) == ["first"]


def test_a_value_of_the_wrong_type_is_not_reinterpreted(api):
    for method, path, body, field in [
        ("post", "attacks", {"start": START, "nausea": 1}, "nausea"),
        ("post", "attacks", {"start": START, "intensity": "5"}, "intensity"),
        ("post", "doses", {"at": START, "drug": 5}, "drug"),
        ("patch", "preferences", {"reminder_time": "20:00+02:00"}, "reminder_time"),
        ("get", "days?first=", None, "first"),
    ]:
        reply = api.send(method, path, body)
        assert (reply.status_code, list(reply.json())) == (400, [field])
