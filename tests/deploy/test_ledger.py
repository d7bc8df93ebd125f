import io
import lzma
import os
from datetime import timedelta

import pyrage
import pytest
from django.core.cache import cache
from django.core.management import CommandError, call_command
from django.test import Client

from clinic.fhir import tokens
from clinic.patients import erasure
from deploy import metrics
from deploy.backups import automatic
from diary.accounts import devices, ledger, second_factor
from diary.models import CheckIn, Patient, User
from tests import daemons
from tests.commands import command
from tests.deploy.clusters import query, succeeded
from tests.deploy.test_backups import lose_everything
from tests.diary.accounts.helpers import PASSWORD, is_signed_in, make_patient, make_staff, with_app
from tests.diary.record.helpers import log_days
from tests.releases.test_releases import RELEASES
from tests.servers import MANAGE, environment, eventually, manage, running

with_commits = pytest.mark.django_db(transaction=True)


def restore(*arguments):
    output = io.StringIO()
    call_command("restore", *map(str, arguments), stdout=output, stderr=output)
    return output.getvalue()


def ask_for_token(user, code):
    given = {"email": user.email, "password": PASSWORD, "code": code}
    return Client().post("/api/v1/token", given, "application/json").status_code


@with_commits
def test_a_restore_repeats_what_was_taken_away_since(
    clinic, patient, api, staff, settings, tmp_path
):
    erased, untouched = make_patient(clinic, "erased", name="Marker"), make_patient(clinic, "p3")
    leaver, demoted = make_staff(clinic, "nurse"), make_staff(clinic, "clinician")
    with_app(demoted)
    coder = clinic.memberships.get(role="administrator").user
    spent = with_app(coder)[0]
    clinic.cases.create(key="1", reference="Past-7", code="1.1", answers={})
    devices.change_password(untouched.user, PASSWORD, None)
    token = devices.issue_token(untouched.user)[0]
    fhir = tokens.issue(
        clinic.memberships.get(role="administrator"), name="EHR", types=["Patient"], days=9
    )
    command("backup", tmp_path / "backup")

    for reference in ("erased", "past-7"):
        erasure.erase(clinic, reference)
    api.patch("preferences", allows_training=False)
    devices.change_password(patient.user, "another long phrase", None)
    second_factor.reset(demoted)
    assert ask_for_token(coder, spent) == 201
    staff.post(f"/clinic/north/staff/{leaver.memberships.get().pk}", {"remove": ""})
    staff.post(f"/clinic/north/staff/{demoted.memberships.get().pk}", {"role": "nurse"})
    with ledger.path().open("a") as file:
        file.write('\n{"at": "2026-')
    assert not any(
        word in ledger.path().read_text().lower() for word in ("erased", "past", "marker", "@")
    )
    lose_everything()

    report = restore(tmp_path / "backup")
    assert "erasure (2)" in report
    assert "`changepassword EMAIL`: patient p1." in report
    assert ask_for_token(coder, spent) == 401
    assert not (User.objects.filter(email=erased.user.email).exists() or clinic.cases.exists())
    assert dict(Patient.objects.values_list("reference", "allows_training")) == {
        "p1": False,
        "p3": None,
    }
    roles = dict(clinic.memberships.values_list("user", "role"))
    assert (leaver.pk in roles, roles[demoted.pk], second_factor.is_set_up(demoted)) == (
        False,
        "nurse",
        False,
    )
    assert [p.user.check_password(PASSWORD) for p in Patient.objects.order_by("pk")] == [
        False,
        True,
    ]
    assert not is_signed_in(Client(headers={"Authorization": f"Bearer {token}"}))
    assert tokens.find(fhir) is None


@with_commits
def test_a_missing_ledger_is_said_plainly_and_one_can_be_named(clinic, patient, tmp_path):
    command("backup", tmp_path / "backup")
    erasure.erase(clinic, "p1")
    elsewhere = ledger.path().rename(tmp_path / "kept")
    lose_everything()
    ledger.start()  # As `serve` does in a new folder.
    assert "may NOT have been repeated" in restore(tmp_path / "backup")
    lose_everything()
    with pytest.raises(CommandError, match=r"Cannot read .*mistyped"):
        restore(tmp_path / "backup", "--ledger", tmp_path / "mistyped")
    assert "NOT" not in restore(tmp_path / "backup", "--ledger", elsewhere)
    assert not Patient.objects.exists()


@with_commits
def test_one_backup_a_day_is_kept_for_a_week_and_its_age_is_shown(patient, staff, settings, clock):
    cache.clear()
    assert "None has been taken yet" in staff.get("/clinic/north/settings").text
    for _ in range(20):
        automatic.take_if_due()
        clock.shift(timedelta(hours=12, seconds=1))
    assert len(list(settings.BACKUP_DIR.glob("*.backup"))) == 7
    assert "taken 1\xa0day ago" in staff.get("/clinic/north/settings").text
    assert "\ncephalog_backup_age_seconds 864" in metrics.exposition()
    assert "No backup has been taken" not in staff.get("/clinic/north/").text
    clock.shift(timedelta(60))
    assert "No backup has been taken" in staff.get("/clinic/north/").text
    automatic.take_if_due()
    assert len(list(settings.BACKUP_DIR.glob("*.backup"))) == 7


@with_commits
def test_an_encrypted_backup_opens_only_with_its_key(patient, settings, tmp_path):
    log_days(patient, "yn")
    keys = {name: pyrage.x25519.Identity.generate() for name in ("right", "wrong")}
    for name, key in keys.items():
        (tmp_path / name).write_text(f"# public key: {key.to_public()}\n{key}\n")
    settings.BACKUP_PUBLIC_KEY, file = "age1mistyped", tmp_path / "backup"
    with pytest.raises(CommandError, match="not an age key"):
        command("backup", file)
    settings.BACKUP_PUBLIC_KEY = str(keys["right"].to_public())
    for _ in range(2):
        command("backup", file)
    assert b"diary_patient" not in file.read_bytes()
    lose_everything()
    for options, message in (([], "--key FILE"), (["--key", tmp_path / "wrong"], "does not open")):
        with pytest.raises(CommandError, match=message):
            restore(file, *options)
    restore(file, "--key", tmp_path / "right")
    assert CheckIn.objects.count() == 2


@pytest.fixture
def released(tmp_path):
    """The environment of a data folder that 0.1.0 left."""
    (tmp_path / "cephalog.sqlite3").write_bytes(
        lzma.decompress((RELEASES[0] / "cephalog.sqlite3.xz").read_bytes())
    )
    return environment(tmp_path, CEPHALOG_SECRET_KEY="a key for tests only, " * 3)


@pytest.mark.slow
def test_serve_backs_up_before_migrating_and_daily(released, tmp_path):
    blocked = manage(released | {"CEPHALOG_BACKUP_DIR": f"{os.devnull}/backups"}, "migrate")
    assert "Nothing was migrated" in blocked.stderr
    with running([*MANAGE, "serve"], released):
        (before,) = tmp_path.glob("backups/*-before-migrating.backup")
    kept = before.rename(tmp_path / "kept")
    with running([*MANAGE, "serve"], released):
        eventually(lambda: list(tmp_path.glob("backups/*-daily.backup")))
    (tmp_path / "cephalog.sqlite3").unlink()
    for file in tmp_path.glob("cephalog.sqlite3-*"):
        file.unlink()
    assert "ledger.jsonl: nothing" in succeeded(released, "restore", kept)


@pytest.mark.slow
def test_a_stored_nul_restores_into_postgresql(released, tmp_path):
    query(released, "UPDATE diary_attack SET notes = %s, areas = %s", "a\0b", '["\\u0000\\ud800"]')
    succeeded(released, "backup", tmp_path / "backup")
    with daemons.postgres() as server:
        target = released | {"DATABASE_URL": server.new_database()}
        succeeded(target, "restore", tmp_path / "backup")
        assert query(target, "SELECT DISTINCT notes || (areas ->> 0) FROM diary_attack") == [
            "a\ufffdb\ufffd\ufffd"
        ]
