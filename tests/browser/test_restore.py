import pytest

from tests.browser.people import Phone
from tests.deploy.clusters import query, succeeded
from tests.servers import MANAGE, environment, eventually, free_port, running

CLINIC = "from tests.helpers import *; make_patient(make_clinic('c'), 'p')"
INVITE = (
    "from tests.helpers import *; from diary.services.accounts import invite_patient;"
    "print(invite_patient(clinics.add_patient(make_clinic('c'), 'p'), None))"
)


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
def test_a_patient_whom_the_backup_lacks_is_warned_and_keeps_their_entries(browser, tmp_path):
    old, new, port = environment(tmp_path / "old"), environment(tmp_path / "new"), free_port()
    for env, script in ((old, CLINIC), (new, INVITE)):
        succeeded(env, "migrate")
        secret = succeeded(env, "shell", "-v0", "-c", script).strip()
    with browser.new_context(base_url=f"http://127.0.0.1:{port}", locale="en-GB") as context:
        phone = Phone(page := context.new_page(), "p@c.example", desk=None, chart="")
        with running([*MANAGE, "serve"], old, port=port):
            phone.sign_in().tap("Headache started", "Add details", "Left")
            page.evaluate(
                "import('/static/diary/app/store.js').then(({ write, change }) => write(["
                "change('check_in', '2020-01-01', { date: '2020-01-01', headache: false })]))"
            )
            page.reload()
            eventually(lambda: query(old, "SELECT id FROM diary_checkin"))
            phone.synced()
        with running([*MANAGE, "serve"], new, port=port):
            page.goto(f"/join/{secret}")
            page.get_by_role("link", name="Open that diary").click()
            with page.expect_download() as download:
                page.get_by_role("button", name="Download my entries").click()
            download.value.save_as(tmp_path / "diary.json")
    succeeded(new, "import_diaries", tmp_path / "diary.json", "--clinic", "c", "--patient", "p")
    assert query(new, "SELECT side FROM diary_attack") == ["left"]
    assert query(new, "SELECT date FROM diary_checkin") == ["2020-01-01"]
