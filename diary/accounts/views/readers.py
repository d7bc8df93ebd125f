"""Shows a patient who has opened or exported their record."""

import re
from datetime import date, time
from zoneinfo import ZoneInfo

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from diary.accounts import access, audit_trail
from diary.accounts.audit_actions import Action
from diary.models import AuditEvent, Patient

EVENTS_A_PAGE = 300


@require_safe
def readers(request: HttpRequest) -> HttpResponse:
    patient, cursor = access.own_patient(request.user), request.GET.get("before", "")
    if cursor and not re.match(audit_trail.CURSOR, cursor):
        raise Http404
    page, zone = audit_trail.readers(patient, cursor, EVENTS_A_PAGE), ZoneInfo(patient.timezone)
    # One visit opens many pages, so each day lists a person and what they did once.
    days: dict[date, dict[tuple[str, str], time]] = {}
    for event in page.events:
        at = event.at.astimezone(zone)
        days.setdefault(at.date(), {})[_who(event, patient), _what(event)] = at.time()
    context = {"patient": patient, "days": days, "older": page.older}
    return render(request, "diary/readers.html", context)


def _who(event: AuditEvent, patient: Patient) -> str:
    if event.action == Action.FHIR_READ:
        return _("%(name)s, a connected system") % {"name": event.detail["token"]}
    if event.actor is None:
        return _("The person who runs the server")
    return _("You") if event.actor_id == patient.user_id else event.actor.label


def _what(event: AuditEvent) -> str:
    if event.action == Action.PATIENT_RECOVER:
        return _(
            "Made a sign-in link, which was used to set a new password. The address was %(old)s, and became %(new)s."
        ) % {"old": event.detail["earlier"]["email"], "new": event.detail["email"]}
    if event.action == Action.PATIENT_CONFIRM_LINK:
        return _("Made the code for a sign-in link")
    if event.action != Action.EXPORT:
        return _("Opened your record")
    if event.detail.get("research"):
        return _(
            "Exported data for research, without names. It leaves out anyone who had declined."
        )
    if event.patient_id is None:
        return _("Exported data on all of the clinic’s patients")
    return _("Exported or printed your record")
