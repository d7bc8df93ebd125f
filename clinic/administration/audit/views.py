from django.forms import CharField
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from clinic.administration.audit import presenter
from clinic.administration.audit.forms import AuditForm
from clinic.pages.base import PER_PAGE, administrator_view, page
from diary.accounts import audit_trail
from diary.imports.reading.text import storable
from diary.models import AuditEvent, Membership


@administrator_view
@require_safe
def audit(request: HttpRequest, member: Membership) -> HttpResponse:
    clinic, form = member.clinic, AuditForm(request.GET, member.clinic)
    reference = request.GET.get("patient", "").strip()
    removed = AuditEvent.objects.none()
    if reference:
        removed = audit_trail.of_removed(clinic, storable(reference))
    is_gone = removed.exists() and not clinic.patients.filter(reference=reference).exists()
    if is_gone:  # The usual field takes only a present patient's reference.
        form.fields["patient"] = CharField(label=form.fields["patient"].label)
    if not form.is_valid():
        return page(request, member, "audit", form=form)
    person, kind = form.cleaned_data["person"], form.cleaned_data["kind"]
    patient = None if is_gone else form.cleaned_data["patient"]
    trails = [] if is_gone else [audit_trail.events(clinic, patient, person)]
    trails.append(removed.filter(actor=person) if person else removed)
    names = [name for name in audit_trail.actions(clinic) if kind in ("", presenter.kind_of(name))]
    sources = (events.filter(form.period(), action=name) for events in trails for name in names)
    found = audit_trail.page(sources, form.cleaned_data["before"], PER_PAGE)
    rows = presenter.rows(found.events, clinic.timezone)
    return page(request, member, "audit", form=form, rows=rows, older=found.older, patient=patient)
