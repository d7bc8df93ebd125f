import pytest
from django.core.management import CommandError

from diary.models import AuditEvent, User
from tests.commands import command
from tests.diary.accounts.helpers import (
    make_staff,
)

NEW = "a new long phrase"


def test_changepassword_is_audited(clinic, monkeypatch):
    nurse = make_staff(clinic, "nurse")
    typed = iter([NEW, "another", NEW, NEW])
    monkeypatch.setattr("clinic.management.commands.changepassword.getpass", lambda _: next(typed))
    with pytest.raises(CommandError, match="differ"):
        command("changepassword", nurse.email)
    command("changepassword", nurse.email)
    assert User.objects.get().check_password(NEW)
    event = AuditEvent.objects.get(action="account.password")
    assert (event.actor, event.detail) == (None, {"user": nurse.pk})
