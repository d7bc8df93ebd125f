from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from clinic.fhir import tokens
from clinic.fhir.bundles import base_url
from clinic.fhir.token_forms import TokenForm
from clinic.models import FhirToken
from clinic.pages.base import administrator_view, page, posted
from diary.models import Membership


@administrator_view
def manage(request: HttpRequest, member: Membership) -> HttpResponse:
    form, secret = TokenForm(posted(request), member.clinic), ""
    if form.is_valid():
        secret = tokens.issue(member, **form.cleaned_data)
        form = TokenForm(None, member.clinic)
    live = tokens.of_clinic(member.clinic)
    return page(request, member, "fhir", form=form, secret=secret, tokens=live, base=base_url())


@administrator_view
@require_POST
def revoke(request: HttpRequest, member: Membership, token_id: int) -> HttpResponse:
    token = get_object_or_404(FhirToken, maker__clinic=member.clinic, pk=token_id)
    tokens.revoke(token, request.user)
    messages.success(request, f"{token.name}: revoked.")
    return redirect("clinic:fhir", member.clinic.slug)
