"""A patient's quota, refused files, and imports that fail."""

from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import DataError, OperationalError

from diary.imports import previews, quota, uploads
from diary.models import CheckIn, Import, UploadPart
from diary.record import writes
from diary.work import queue
from tests import files
from tests.commands import command
from tests.files import shown, upload, work_through_uploads

DAY = "date,headache\n2026-06-01,yes\n"
TWO = "id,date,headache\na,2026-06-01,no\nb,2026-06-01,no\n"


@pytest.mark.parametrize(("limit", "value"), [("MOST_FILES", 2), ("MOST_BYTES", 2 * len(DAY) + 1)])
def test_a_patients_quota_outlasts_discarding_and_ends_after_a_day(
    api, patient, staff, clock, monkeypatch, limit, value
):
    monkeypatch.setattr(quota, limit, value)
    tab = f"/clinic/north/patients/{patient.pk}/data"
    for _ in range(2):
        assert "What will be stored" in upload(staff, tab, DAY)[1]
        path, page = upload(api.client, "/diary/data", DAY)
        assert "What will be stored" in page
        api.client.post(path, {"discard": ""})
    _, page = upload(api.client, "/diary/data", DAY)
    assert "<li>This file is over your limit" in page
    assert not Import.objects.filter(by_patient=True).exists()
    assert "What will be stored" in upload(staff, tab, DAY)[1]
    clock.shift(timedelta(days=1))
    assert "What will be stored" in upload(api.client, "/diary/data", DAY)[1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"%PDF-1.7", "is a PDF"), (files.zipped({"a.txt": "a"}), "neither"), ("{}", "not a record")],
    ids=range(3),
)
def test_a_refused_file_is_not_kept(api, staff, clock, content, cause):
    path, _ = upload(api.client, "/diary/data", content, "private.csv")
    work_through_uploads()
    assert cause in api.client.get(path).text
    assert not UploadPart.objects.exists()
    assert "private.csv" not in staff.get("/clinic/north/data").text
    clock.shift(timedelta(days=31))
    work_through_uploads()
    assert not Import.objects.exists()


def test_a_small_file_that_stands_for_many_days_is_left_to_the_worker(staff, monkeypatch):
    monkeypatch.setattr(uploads, "AT_ONCE_DAYS", 500, raising=False)
    path, page = upload(staff, "/clinic/north/data", files.year_long_attacks(2))
    assert "<progress" in page
    work_through_uploads()
    assert "What will be stored" in staff.get(path).text


@pytest.mark.parametrize(
    ("failure", "attempts", "message"),
    [
        (SystemExit, 3, "given up after 3 attempts"),
        (OperationalError, 3, "given up after 3 attempts"),
        (MemoryError, 1, "needs more memory"),
        (DataError, 1, "The import failed"),
    ],
)
def test_an_import_that_keeps_failing_is_given_up_and_taken_out(
    staff, clinic, clock, monkeypatch, failure, attempts, message
):
    def fail_on_the_second(patient, *arguments):
        if patient.reference == "b":
            failures.append(patient)
            raise failure
        add(patient, *arguments)

    add, failures = writes.add_imported, []
    monkeypatch.setattr(uploads, "AT_ONCE_BYTES", 0)
    monkeypatch.setattr(writes, "add_imported", fail_on_the_second)
    path, _ = upload(staff, "/clinic/north/data", TWO)
    work_through_uploads()
    staff.post(path, shown(staff, path) | {"store": ""})
    for _ in range(5):
        with suppress(SystemExit):
            work_through_uploads()
        clock.shift(queue.LEASE)
    assert len(failures) == attempts
    assert message in staff.get(path).text
    assert not (clinic.patients.exists() or UploadPart.objects.exists())


def test_a_preview_that_the_database_refuses_ends_the_import(staff, monkeypatch):
    monkeypatch.setattr(previews, "of_layout", lambda contents: {"layout": float("nan")})
    assert "The import failed" in upload(staff, "/clinic/north/data", TWO)[1]


def test_a_workbook_with_nuls_is_stored_without_them(api):
    rows = files.row("2026-06-02", "yes", "a_x0000_") + files.row("2026-06-03", "_x0000_")
    path, _ = upload(api.client, "/diary/data", files.raw_workbook(rows))
    work_through_uploads()
    api.client.post(path, shown(api.client, path) | {"store": "", "skip_bad_rows": "on"})
    work_through_uploads()
    assert sorted(CheckIn.objects.values_list("notes", flat=True)) == ["", "a\ufffd"]


def test_a_file_name_that_is_not_unicode_is_stored(clinic, tmp_path):
    (tmp_path / "caf\udce9.csv").write_text(TWO)
    command("import_diaries", tmp_path / "caf\udce9.csv", "--clinic", "north")
    assert Import.objects.get().name == "caf\ufffd.csv"
