"""How much a patient may upload in a day."""

from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from diary.accounts.audit_actions import Action
from diary.models import AuditEvent, Patient

PERIOD = timedelta(days=1)  # No file is held for longer, so this also bounds the space.
MOST_FILES = 20
MOST_BYTES = 1_000_000_000


def bytes_left(patient: Patient) -> int:
    """Returns what is left today. It counts from the audit trail, so undoing frees nothing."""
    uploads = AuditEvent.objects.filter(
        patient=patient,
        action=Action.IMPORT_UPLOAD,
        actor=patient.user_id,
        at__gt=timezone.now() - PERIOD,
    )
    sizes = [detail.get("bytes", 0) for detail in uploads.values_list("detail", flat=True)]
    return MOST_BYTES - sum(sizes) if len(sizes) < MOST_FILES else 0


def refusal() -> str:
    return _(
        "This file is over your limit of %(files)s files and %(megabytes)s MB in 24 hours. "
        "Send an Apple Health export as its zip, or try again tomorrow."
    ) % {"files": MOST_FILES, "megabytes": f"{MOST_BYTES // 10**6:,}"}
