from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.i18n import JavaScriptCatalog

from diary.views import app, data, join, readers

app_name = "diary"

translations = login_not_required(JavaScriptCatalog.as_view(packages=["diary"]))

urlpatterns = [
    path("diary/", app.shell, name="app"),
    path("diary/service-worker.js", app.service_worker),
    path("diary/manifest.json", app.manifest, name="manifest"),
    path("diary/translations.js", translations, name="translations"),
    path("diary/data", data.data, name="data"),
    path("diary/imports/<int:import_id>", data.one_import, name="import"),
    path("diary/access", readers.readers, name="readers"),
    path("join/<slug:secret>", join.join, name="join"),
]
