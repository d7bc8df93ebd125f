import pytest

from tests.browser.people import Phone, join
from tests.deploy.clusters import query, succeeded
from tests.servers import MANAGE, environment, eventually, free_port, running

CLINIC = "from tests.diary.accounts.helpers import *; make_patient(make_clinic('c'), 'p')"
INVITE = (
    "from tests.diary.accounts.helpers import *; from diary.accounts.invitations import invite_patient;"
    "c = make_clinic('c');"
    "print(*(invite_patient(clinics.add_patient(c, name), None) for name in ('q', 'p')))"
)
NEW_PASSWORD = (
    "from tests.diary.accounts.helpers import *; from diary.accounts.devices import change_password;"
    "change_password(User.objects.get(), PASSWORD, None)"
)
DAYS = "date,headache\n2020-01-01,yes\n2020-01-02,no\n"


@pytest.mark.slow
def test_a_phone_brings_back_what_it_logged_after_the_backup(browser, tmp_path):
    old, new, port = environment(tmp_path / "old"), environment(tmp_path / "new"), free_port()
    succeeded(old, "migrate")
    succeeded(old, "shell", "-c", CLINIC)
    with browser.new_context(base_url=f"http://127.0.0.1:{port}", locale="en-GB") as context:
        phone = Phone(context.new_page(), "p@c.example", desk=None, chart="")
        with running([*MANAGE, "serve"], old, port=port):
            phone.sign_in().tap("Headache started")
            eventually(lambda: query(old, "SELECT id FROM diary_attack"))
            succeeded(old, "backup", tmp_path / "backup")
            phone.tap("Add details", "Left")
            phone.page.evaluate(
                "import('/static/diary/app/store.js').then(({ write, change }) => write(["
                "change('check_in', '2020-01-01', { date: '2020-01-01', headache: false })]))"
            )
            phone.page.reload()
            phone.synced()
        phone.tap("Throbbing")
        phone.stored()

        succeeded(new, "restore", tmp_path / "backup")
        with running([*MANAGE, "serve"], new, port=port):
            phone.sign_in()
            details = "SELECT side || ' ' || quality FROM diary_attack"
            eventually(lambda: query(new, details) == ["left pulsating"])
            eventually(lambda: query(new, "SELECT date FROM diary_checkin") == ["2020-01-01"])


@pytest.mark.slow
def test_a_patient_whom_the_backup_lacks_is_offered_their_diary_and_nobody_else_is(
    browser, tmp_path
):
    old, new, port = environment(tmp_path / "old"), environment(tmp_path / "new"), free_port()
    for env, script in ((old, CLINIC), (new, INVITE)):
        succeeded(env, "migrate")
        links = [f"/join/{s}" for s in succeeded(env, "shell", "-v0", "-c", script).split()]
    (tmp_path / "days.csv").write_text(DAYS)
    succeeded(old, "import_diaries", tmp_path / "days.csv", "--clinic", "c", "--patient", "p")
    with browser.new_context(base_url=f"http://127.0.0.1:{port}", locale="en-GB") as context:
        phone = Phone(page := context.new_page(), "p@c.example", desk=None, chart="")
        with running([*MANAGE, "serve"], old, port=port):
            phone.sign_in().note("zq7secret")
            phone.synced()
        with running([*MANAGE, "serve"], new, port=port):
            page.reload()
            phone.sees("You can keep logging")
            phone.tap("Add details", "Left")
            phone.stored()

            join(page, links[0], "q@c.example")
            phone.ready().lacks("earlier diary")
            assert "zq7secret" not in phone.disk()
            phone.tap("Settings", "Sign out")
            page.wait_for_url("**/accounts/login/**")

            join(page, links[1], phone.email)
            phone.sees("has kept 3 entries")
            phone.tap("Delete it", "No, keep it")
            page.reload()
            phone.sees("has kept 3 entries")
            assert query(new, "SELECT id FROM diary_attack") == []
            phone.tap("Send it to my clinic")
            phone.synced()
            page.reload()
            phone.ready().sees("Headache since")
            phone.lacks("earlier diary")
    whose = "SELECT reference || side || notes FROM diary_attack, diary_patient p WHERE p.id = patient_id"
    assert query(new, whose) == ["pleftzq7secret"]
    assert len(query(new, "SELECT id FROM diary_checkin WHERE import_id > 0")) == 2


@pytest.mark.slow
def test_an_import_undone_after_a_restore_stays_gone_and_a_new_password_loses_nothing(
    browser, tmp_path
):
    old, new, port = environment(tmp_path / "old"), environment(tmp_path / "new"), free_port()
    succeeded(old, "migrate")
    succeeded(old, "shell", "-c", CLINIC)
    (tmp_path / "days.csv").write_text(DAYS)
    succeeded(old, "import_diaries", tmp_path / "days.csv", "--clinic", "c", "--patient", "p")
    succeeded(old, "backup", tmp_path / "backup")
    with browser.new_context(base_url=f"http://127.0.0.1:{port}", locale="en-GB") as context:
        phone = Phone(context.new_page(), "p@c.example", desk=None, chart="")
        with running([*MANAGE, "serve"], old, port=port):
            phone.sign_in().note("after the backup")
            phone.synced()
            assert "2020-01-01" in phone.disk()
        succeeded(new, "restore", tmp_path / "backup")
        succeeded(new, "undo_import", "1", "--clinic", "c")
        succeeded(new, "shell", "-c", NEW_PASSWORD)
        with running([*MANAGE, "serve"], new, port=port):
            phone.page.reload()
            phone.is_hidden()
            phone.sign_in()
            eventually(lambda: query(new, "SELECT notes FROM diary_attack") == ["after the backup"])
            phone.synced()
            assert query(new, "SELECT date FROM diary_checkin") == []
            eventually(lambda: "2020-01-01" not in phone.disk())
