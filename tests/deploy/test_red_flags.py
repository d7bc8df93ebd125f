"""Red flags, from the API to staff, through real processes whose clock the test moves."""

import json
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from tests import daemons
from tests.deploy import shipped
from tests.deploy.clusters import Cluster, Phone, succeeded
from tests.servers import DEVICE_KEYS, ROOT, eventually, mail_server, push_service

pytestmark = pytest.mark.slow

STAFF = {name: f"{name}@example.org" for name in ("fine", "deferred", "hanging", "gone")}


def seed(endpoint):
    """`manage.py shell` runs it. Prints each patient's token."""
    from diary.accounts import clinics, devices
    from diary.models import User
    from diary.work import push

    clinic = clinics.create_clinic("north", "North", escalation_minutes=45)
    for name, email in STAFF.items():
        role = "administrator" if name == "fine" else "nurse"
        clinic.memberships.create(user=User.objects.create(email=email), role=role)
    push.subscribe(User.objects.get(email=STAFF["hanging"]), endpoint=endpoint, keys=DEVICE_KEYS)
    tokens = {}
    for number in range(2):
        user = User.objects.create(email=f"phone{number}@example.org")
        tokens[clinics.add_patient(clinic, str(number), user=user).pk] = devices.issue_token(user)[
            0
        ]
    print(json.dumps(tokens))


class Clock:
    def __init__(self, file):
        self.file = file

    def set(self, moment):
        draft = self.file.with_suffix(".new")
        draft.write_text(str(moment.timestamp() - time.time()))
        draft.replace(self.file)
        time.sleep(0.5)


@pytest.fixture(params=["serve", "compose"])
def world(request, tmp_path):
    """It starts at 23:30 UTC."""
    clock = Clock(tmp_path / "ahead")
    clock.start = datetime.now(UTC).replace(hour=23, minute=30) + timedelta(1)
    clock.set(clock.start)
    with ExitStack() as stack:
        port, inbox = stack.enter_context(mail_server())
        push = stack.enter_context(push_service())
        commands = {"migrate": ["migrate"], "serve": ["serve"]}
        variables = {
            "EMAIL_URL": f"smtp://127.0.0.1:{port}",
            "PYTHONPATH": f"{ROOT}:{ROOT}/tests/deploy/rigged",
            "TEST_CLOCK_FILE": str(clock.file),
        }
        if request.param == "compose":
            commands = shipped.compose_commands()
            variables["DATABASE_URL"] = stack.enter_context(daemons.postgres()).new_database()
            variables["REDIS_URL"] = stack.enter_context(daemons.Redis()).url
        cluster = stack.enter_context(Cluster(tmp_path, commands, **variables))
        code = f"from tests.deploy.test_red_flags import seed; seed({push.url!r})"
        tokens = json.loads(succeeded(cluster.env, "shell", "-v0", "-c", code))
        cluster.phones = [Phone(cluster, int(pk), token) for pk, token in tokens.items()]
        cluster.start_all()
        yield cluster, clock, inbox, push


def test_each_tier_through_a_bad_mail_server_midnight_and_a_wrong_clock(world):
    cluster, clock, inbox, push = world
    phone, other = cluster.phones
    today = clock.start.date()

    def subjects(name):
        return [message["Subject"].removeprefix("Cephalog: ") for message in inbox.to(STAFF[name])]

    def todo():
        return cluster.query(
            "SELECT urgency * 100 + reason FROM clinic_alert WHERE holds AND state = 'open' ORDER BY 1"
        )

    def answer(**person):
        answers = {"person": person, "headaches": [{}]}
        assert phone.send({"id": str(uuid4()), "date": str(today), "answers": answers}, "intake")

    # Routine, see soon and same day. Only the last is sent.
    inbox.deferred.add(STAFF["deferred"])
    inbox.hanging.add(STAFF["hanging"])
    for ago in range(10):
        dose = {"id": str(uuid4()), "at": f"{today - timedelta(ago)}T08:00Z", "drug": "Zomig"}
        assert phone.send(dose, "dose")
    assert other.send(
        {"id": str(today - timedelta(7)), "date": str(today - timedelta(7)), "headache": False},
        "check_in",
    )
    answer(changes=["progressive"], conditions=["cancer"])
    eventually(lambda: todo() == [201, 310, 403], 120)
    eventually(lambda: subjects("fine") == ["a patient needs attention today"] and push.received)
    eventually(
        lambda: cluster.metric("undelivered_notifications", channel="email", state="retrying") == 2
    )
    assert cluster.metric("undelivered_notifications", channel="email", state="given_up") == 1
    assert all(f"({code})" in cluster.logs() for code in (451, 550))
    inbox.deferred.clear()
    inbox.hanging.clear()
    eventually(lambda: subjects("deferred") and subjects("hanging"))

    assert phone.send({"id": str(uuid4()), "at": f"{today}T23:00Z", "sign": "fever"}, "red_flag")
    eventually(lambda: subjects("deferred")[1:] == ["a patient needs urgent attention"], 20)

    # Past midnight the other diary is silent, and then the emergency has waited 45 minutes.
    clock.set(clock.start + timedelta(minutes=31))
    eventually(lambda: todo() == [101, 201, 310, 403, 407])
    assert len(subjects("fine")) == 2
    clock.set(clock.start + timedelta(minutes=55))
    eventually(lambda: subjects("fine")[2:] == ["nobody has acknowledged an emergency"], 20)
    eventually(lambda: [message["title"][10:] for message, _ in push.received] == subjects("fine"))

    assert other.send({"id": str(today), "date": str(today), "headache": False}, "check_in")
    eventually(lambda: todo() == [101, 201, 310, 403])
    clock.set(clock.start + timedelta(60))
    eventually(lambda: todo() == [101, 201, 310, 407, 407])
    clock.set(clock.start + timedelta(hours=1))
    eventually(lambda: todo() == [101, 201, 310, 403], 30)
    assert cluster.query("SELECT CAST(max(date) AS text) FROM diary_forecast") == [
        str(today + timedelta(1))
    ]
    limit = str((clock.start + timedelta(2)).replace(tzinfo=None))
    assert (
        cluster.query("SELECT id FROM diary_task WHERE kind = 'train' AND due_at > %s", limit) == []
    )
    assert "@example.org" not in cluster.logs()
