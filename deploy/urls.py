from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import include, path, reverse

from diary.accounts import access

handler500 = "deploy.health.server_error"


def home(request: HttpRequest) -> HttpResponse:
    if access.is_patient(request.user):
        # Tells the app to ask who this is, before it shows what the device holds.
        return redirect(reverse("diary:app", query={"signed-in": ""}))
    if access.is_former_staff(request.user):
        return render(request, "account/no_clinic.html", status=403)
    return redirect("clinic:home")


urlpatterns = [
    path("", home),
    path("home", home, name="home"),  # The demo puts its own page at the root.
    path("", include("diary.urls")),
    path("accounts/", include("diary.accounts.urls")),
    path("api/", include("clinic.patients.api")),
    path("api/", include("diary.api.urls")),
    path("fhir/", include("clinic.fhir.endpoint")),
    path("clinic/", include("clinic.urls")),
]
