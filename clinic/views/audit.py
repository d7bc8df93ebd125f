from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from clinic.forms.audit import AuditForm
from clinic.presenters import audit as present
from clinic.views.base import PER_PAGE, administrator_view, page
from diary.models import Membership
from diary.selectors import audit as trail


@administrator_view
@require_safe
def audit(request: HttpRequest, member: Membership) -> HttpResponse:
    clinic, form = member.clinic, AuditForm(request.GET, member.clinic)
    if not form.is_valid():
        return page(request, member, "audit", form=form)
    patient, person, kind = (form.cleaned_data[name] for name in ("patient", "person", "kind"))
    events = trail.events(clinic, patient, person).filter(form.period())
    names = [name for name in trail.actions(clinic) if kind in ("", present.kind_of(name))]
    found = trail.page(
        (events.filter(action=name) for name in names), form.cleaned_data["before"], PER_PAGE
    )
    rows = present.rows(found.events, clinic.timezone)
    return page(request, member, "audit", form=form, rows=rows, older=found.older, patient=patient)
