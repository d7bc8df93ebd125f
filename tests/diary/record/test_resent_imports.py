"""After a restore, a device sends back all that it holds, imported entries included."""

import pytest
from django.db import transaction
from django.utils import timezone

from diary.imports import undoing
from diary.models import Import, Patient
from diary.rules import cursors
from tests.diary.api.helpers import change

DAYS = "date,headache\n2026-06-01,yes\n2026-06-02,no\n"
OWN = change("check_in", "2026-06-09", date="2026-06-09", headache=True) | {"version": 10**12}


@pytest.fixture(params=["marked", "as in 0.1.0"])
def resend(request, api):
    def send(entries):
        names = ("kind", "data", "imported") if request.param == "marked" else ("kind", "data")
        changes = (
            {name: entry[name] for name in names if name in entry}
            | {"version": entry["data"]["version"]}
            for entry in entries
        )
        return api.sync(*changes)["results"]

    return send


@pytest.fixture
def import_days(load, patient):
    return lambda: load(DAYS, "--patient", patient.reference)


def restore():
    Patient.objects.update(revision=cursors.new_epoch(timezone.now()))


def undo():
    undoing.undo(Import.objects.get(), None)


@pytest.mark.parametrize("undone_first", [True, False])
def test_an_import_in_the_backup_can_be_undone_before_or_after(
    api, import_days, resend, undone_first
):
    import_days()
    with transaction.atomic():
        held = api.sync(OWN)["entries"]
        transaction.set_rollback(True)
    restore()
    if undone_first:
        undo()
    results = resend(held)
    assert [result.get("undone", False) for result in results] == [undone_first] * 2 + [False]
    if not undone_first:
        undo()
    assert api.days() == {"2026-06-09": True}


def test_an_import_that_the_backup_lacks_comes_back_as_an_import(api, import_days, resend):
    with transaction.atomic():
        import_days()
        held = api.sync(OWN)["entries"]
        transaction.set_rollback(True)
    restore()
    for batch in (held[:1], held[1:], held):
        resend(batch)
    assert len(api.days()) == 3
    source = Import.objects.get()
    assert source.stored == {"patients": 1, "days": 2, "check_in": 2}
    assert "Undo this import" in api.client.get(f"/diary/imports/{source.pk}").text
    api.client.post(f"/diary/imports/{source.pk}", {"undo": ""})
    resend(held)  # From a second device.
    assert api.days() == {"2026-06-09": True}


def test_an_imported_entry_that_was_edited_comes_back_as_the_patients_own(api, import_days, resend):
    import_days()
    with transaction.atomic():
        api.patch("check-ins/2026-06-01", stress=4)
        held = api.sync()["entries"]
        transaction.set_rollback(True)
    assert ["imported" in entry for entry in held] == [False, True]
    restore()
    undo()
    resend(held)
    assert api.days("stress") == {"2026-06-01": 4}


def test_an_edit_that_still_names_its_import_is_stored(api, import_days):
    import_days()
    entry = api.sync()["entries"][0]
    entry["data"]["stress"] = 4
    api.sync(entry | {"base": 1, "changed": ["stress"]})
    assert api.days("stress")["2026-06-01"] == 4


def test_very_many_lost_imports_lose_nothing_and_make_few_imports(api):
    doses = (
        change("dose", at="2026-06-01T09:00Z", drug="x") | {"imported": n} for n in range(1, 51)
    )
    api.sync(*doses)
    assert (len(api.get("doses")), Import.objects.count()) == (50, 20)
