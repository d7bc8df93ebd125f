import re
from datetime import timedelta

from diary.models import User
from tests.diary.accounts.helpers import (
    ask_for_reset,
)
from tests.diary.work.helpers import deliver


def test_password_reset_by_email(patient, client, inbox):
    ask_for_reset(patient.user.email)
    (message,) = inbox
    url = re.search(r"/accounts/\S+", message.get_payload(decode=True).decode())[0]
    client.post(
        client.get(url).url, {"password1": "a new long phrase", "password2": "a new long phrase"}
    )
    assert User.objects.get(pk=patient.user_id).check_password("a new long phrase")


def test_a_failing_mail_server_reveals_no_account_and_loses_no_link(patient, client, inbox, clock):
    inbox.deferred.add(patient.user.email)
    known, unknown = (
        client.post("/accounts/password/reset/", {"email": email})
        for email in (patient.user.email, "nobody@example.org")
    )
    waiting = patient.user.notifications.get()
    assert (known.url, waiting.attempts) == (unknown.url, 0)  # The replies did not wait for it.
    assert "password/reset" not in waiting.message
    deliver()
    inbox.deferred.clear()
    clock.shift(timedelta(minutes=1))
    deliver()
    assert b"password/reset" in inbox[0].get_payload(decode=True)
