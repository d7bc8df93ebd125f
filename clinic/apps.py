from django.apps import AppConfig


class ClinicConfig(AppConfig):
    name = "clinic"

    def ready(self) -> None:
        from clinic.exports.serializers import SERIALIZERS
        from clinic.imports.staff_rows import add, find_new
        from clinic.worklist import alerts
        from diary.imports import staff_rows
        from diary.record import reports

        reports.entries_stored.connect(alerts.raise_reported)
        reports.undoing_import.connect(alerts.forget_imported)
        staff_rows.SERIALIZERS.update(SERIALIZERS)
        staff_rows.finding_new.connect(find_new)
        staff_rows.adding.connect(add)
