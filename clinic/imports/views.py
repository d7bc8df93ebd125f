"""The pages that import a file, for the whole clinic or one patient."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from clinic.exports.forms import ExportForm
from clinic.pages.base import page, posted, staff_view, to_patient
from diary.imports import forms, undoing, uploads
from diary.models import Import, Membership, Patient


@staff_view
def data(request: HttpRequest, member: Membership, patient: Patient | None = None) -> HttpResponse:
    form = forms.UploadForm.of(request)
    if source := form.receive(member.clinic, patient, member.user):
        return redirect("clinic:import", member.clinic.slug, source.pk)
    sources = (patient.import_set if patient else member.clinic.imports).exclude(
        by_patient=True, state__in=Import.UNFINISHED
    )
    return page(
        request,
        member,
        "patient/data" if patient else "data",
        patient=patient,
        form=form,
        export_form=ExportForm(),
        sources=sources.select_related("actor", "patient").order_by("-pk")[:50],
        refused=sources.filter(actor=member.user, state=Import.State.REFUSED).order_by("-pk")[:5],
    )


data.max_body_bytes = uploads.MAX_BYTES  # type: ignore[attr-defined]


@staff_view
def one_import(request: HttpRequest, member: Membership, import_id: int) -> HttpResponse:
    # A patient's upload is theirs alone until they choose to store it.
    shared = member.clinic.imports.exclude(by_patient=True, state__in=Import.UNFINISHED)
    source = get_object_or_404(shared, pk=import_id)
    form = forms.act(source, posted(request), request.user)
    if request.method != "POST" or form:
        shown = {"source": source, "form": form, "may_undo": undoing.may_undo(source, member.user)}
        return page(request, member, "import", patient=source.patient, **shown)
    if Import.objects.filter(pk=import_id).exists():
        return redirect(request.path)
    if source.patient:
        return to_patient("patient-data", source.patient)
    return redirect("clinic:data", member.clinic.slug)
