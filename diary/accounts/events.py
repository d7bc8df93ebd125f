from typing import Any

from diary.accounts import access, audit, ledger
from diary.accounts.audit_actions import Action
from diary.models import Patient, User


def log(action: Action, user: User, actor: Any, **detail: Any) -> None:
    """Audits what happens to an account: under its patient, or at each clinic that it works for.

    What ends an access also goes in the ledger, so that no restore revives it.
    """
    if action in (Action.ACCOUNT_PASSWORD, Action.ACCOUNT_PASSWORD_OFF):
        ledger.note_password(user)
    elif action in (Action.ACCOUNT_FACTOR_SET, Action.ACCOUNT_FACTOR_RESET):
        ledger.note_account(ledger.Act.SECOND_FACTOR, user)
    elif action == Action.ACCOUNT_RECOVERY_CODE:
        ledger.note_account(ledger.Act.RECOVERY_CODE, user)
    elif action == Action.ACCOUNT_SIGN_OUT_ALL or detail.get("kind") == "browser":
        ledger.note_account(ledger.Act.SIGN_OUT, user)
    if actor != user:
        detail["user"] = user.pk
    for subject in Patient.objects.filter(user=user) or access.clinics(user):
        audit.log(action, subject, actor, **detail)
