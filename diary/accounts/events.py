from typing import Any

from diary.accounts import access, audit, ledger
from diary.models import Patient, User


def log(action: str, user: User, actor: Any, **detail: Any) -> None:
    """Audits what happens to an account: under its patient, or at each clinic that it works for.

    What ends an access also goes in the ledger, so that no restore revives it.
    """
    if action in ("account.password", "account.password_off"):
        ledger.note_password(user)
    elif action in ("account.factor_set", "account.factor_reset"):
        ledger.note_account(ledger.Act.SECOND_FACTOR, user)
    elif action == "account.recovery_code":
        ledger.note_account(ledger.Act.RECOVERY_CODE, user)
    elif action == "account.sign_out_all" or detail.get("kind") == "browser":
        ledger.note_account(ledger.Act.SIGN_OUT, user)
    if actor != user:
        detail["user"] = user.pk
    for subject in Patient.objects.filter(user=user) or access.clinics(user):
        audit.log(action, subject, actor, **detail)
