import pytest

from tests.browser.people import Phone
from tests.deploy.clusters import query, succeeded
from tests.servers import MANAGE, environment, eventually, free_port, running

CLINIC = "from tests.helpers import *; make_patient(make_clinic('c'), 'p')"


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
