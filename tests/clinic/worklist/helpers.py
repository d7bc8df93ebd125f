from clinic.worklist import review
from clinic.worklist.rules.findings import Reason


def todo(patient):
    """The reasons on the to-do list, once the worker has caught up."""
    review.review_due()
    return [Reason(alert.reason).name for alert in patient.alerts.filter(holds=True, state="open")]


def act(staff, patient, state, items=None, **fields):
    """Presses a button on these items, or else on the patient's most urgent one."""
    items = items or patient.alerts.filter(holds=True)[:1]
    form = {"items": " ".join(f"{a.pk}:{a.version}" for a in items), "state": state}
    path = f"/clinic/{patient.clinic.slug}/patients/{patient.pk}/alerts"
    return staff.post(path, form | {"note": "Rang them.", **fields}, follow=True)
