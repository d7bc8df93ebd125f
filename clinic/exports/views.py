from typing import Any

from django.http import HttpRequest

from clinic import exports
from clinic.exports.forms import ExportForm
from clinic.pages.base import administrator_view, page
from diary.imports.forms import UploadForm
from diary.models import Membership


@administrator_view
def export(request: HttpRequest, member: Membership) -> Any:
    """Downloads the whole clinic's data, or shows the Data page with what was wrong."""
    form = ExportForm(request.GET)
    if not form.is_valid():
        return page(request, member, "data", form=UploadForm(), export_form=form)
    return exports.download(member.clinic, request.user, **form.cleaned_data)
