from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.i18n import JavaScriptCatalog

from diary.accounts.views import join, readers
from diary.imports import views as data
from diary.phone import shell

app_name = "diary"

translations = login_not_required(JavaScriptCatalog.as_view(packages=["diary"]))

urlpatterns = [
    path("diary/", shell.shell, name="app"),
    path("diary/service-worker.js", shell.service_worker),
    path("diary/manifest.json", shell.manifest, name="manifest"),
    path("diary/translations.js", translations, name="translations"),
    path("diary/data", data.data, name="data"),
    path("diary/imports/<int:import_id>", data.one_import, name="import"),
    path("diary/access", readers.readers, name="readers"),
    path("join/<slug:secret>", join.join, name="join"),
]
