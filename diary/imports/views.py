"""The patient's own pages for bringing a diary in, and taking their record out."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from diary.accounts import access
from diary.imports import forms, quota, uploads
from diary.models import Import


def data(request: HttpRequest) -> HttpResponse:
    user: Any = request.user
    patient = access.own_patient(user)
    form = forms.UploadForm.of(request)
    if source := form.receive(patient.clinic, patient, user):
        return redirect("diary:import", source.pk)
    # So that the browser can refuse a file before sending it.
    form.max_bytes, form.too_large = quota.bytes_left(patient), quota.refusal()
    sources = patient.import_set.filter(by_patient=True).order_by("-pk")[:50]
    context = {"patient": patient, "form": form, "sources": sources}
    return render(request, "diary/data.html", context)


data.max_body_bytes = uploads.MAX_BYTES  # type: ignore[attr-defined]


def one_import(request: HttpRequest, import_id: int) -> HttpResponse:
    patient = access.own_patient(request.user)
    source = get_object_or_404(patient.import_set, by_patient=True, pk=import_id)
    form = forms.act(source, request.POST if request.method == "POST" else None, request.user)
    if request.method == "POST" and form is None:
        is_there = Import.objects.filter(pk=import_id).exists()
        return redirect(request.path if is_there else "diary:data")
    return render(request, "diary/import.html", {"source": source, "form": form, "may_undo": True})
