from datetime import timedelta

import pytest
from django.core.management import CommandError

from diary.models import Attack, Patient
from diary.record import quota, writes
from tests.diary.accounts.helpers import make_staff
from tests.diary.api.helpers import Api, change

YEAR = {"start": "2025-06-14T08:00Z", "end": "2026-06-14T08:00Z"}
FLAG = {"at": "2026-06-15T08:00Z", "sign": "fever"}


def test_overlapping_long_attacks_are_refused_one_by_one_and_the_rest_is_saved(api):
    reply = api.sync(*(change("attack", **YEAR) for _ in range(60)), change("red_flag", **FLAG))
    assert [row["status"] for row in reply["results"]] == ["saved"] * 54 + ["rejected"] * 6 + [
        "saved"
    ]
    assert "over 20,000 days" in str(reply["results"][54]["errors"])
    resent = change("attack", **YEAR) | {"imported": 7}
    assert api.sync(resent)["results"][0]["status"] == "rejected"
    short = api.add("attacks", start=YEAR["start"])
    assert api.send("patch", f"attacks/{short['id']}", YEAR).status_code == 400
    assert (Attack.objects.count(), Attack.objects.get(key=short["id"]).end) == (55, None)


def test_a_full_kind_takes_edits_and_staffs_entries_but_no_more(api, patient, monkeypatch):
    monkeypatch.setitem(quota.MOST_ENTRIES, "course", 2)
    course = {"drug": "Topiramate", "date": "2026-01-01"}
    first, _ = (api.add("courses", **course) for _ in range(2))
    assert "at most 2 entries" in api.send("post", "courses", course).text
    assert api.patch(f"courses/{first['id']}", amount="50 mg")["amount"] == "50 mg"
    Api(patient, make_staff(patient.clinic)).add("courses", **course)


def test_endless_edits_stop_for_the_day_but_a_warning_sign_does_not(api, monkeypatch, clock):
    monkeypatch.setattr(quota, "MOST_BYTES_A_DAY", 20_000)
    api.add("check-ins", date="2026-06-15")

    def edit(letter):
        return api.send("patch", "check-ins/2026-06-15", {"notes": letter * 5000}).status_code

    assert [edit(letter) for letter in "abcd"] == [200, 200, 200, 400]
    api.add("red-flags", **FLAG)
    clock.shift(timedelta(1))
    assert edit("e") == 200


def test_an_import_past_a_limit_stores_nothing(load, patient):
    rows = "".join(f"2025-01-01 08:{n:02},2025-12-31 08:00\n" for n in range(60))
    with pytest.raises(CommandError, match="over 20,000 days"):
        load(f"start,end\n{rows}", "--patient", "p1")
    assert not Attack.objects.exists()


def test_a_sync_that_waited_for_an_erasure_is_not_found(api, monkeypatch):
    lock = writes.lock

    def erased_first(patient):
        Patient.objects.filter(pk=patient.pk).delete()
        lock(patient)

    monkeypatch.setattr(writes, "lock", erased_first)
    assert api.send("post", "sync", {"changes": [change("red_flag", **FLAG)]}).status_code == 404
