"""Files that people bring in."""

from datetime import date, datetime
from typing import Any

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from diary.models.clinics import Clinic, Patient


class Import(models.Model):
    """One file, from its upload to its undoing."""

    class State(models.TextChoices):
        READING = "reading"
        PREVIEW = "preview"
        STORING = "storing"
        DONE = "done"
        REFUSED = "refused"  # Its file is gone, and `preview` says why.

    UNFINISHED = (State.READING, State.PREVIEW, State.STORING, State.REFUSED)

    clinic = models.ForeignKey(Clinic, models.CASCADE, related_name="imports")
    patient = models.ForeignKey(Patient, models.CASCADE, null=True)  # For one person's file.
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    by_patient = models.BooleanField(default=False)
    name = models.CharField(max_length=200)
    is_large = models.BooleanField(default=False)  # Then the worker reads it.
    created_at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State, default=State.READING, db_index=True)
    progress = models.SmallIntegerField(default=0)  # Per cent.
    answers = models.JSONField(default=dict, encoder=DjangoJSONEncoder)  # Fields of `Answers`.
    preview = models.JSONField(default=dict, encoder=DjangoJSONEncoder)  # Goes when the file does.
    stored = models.JSONField(default=dict)  # Counts.
    erased = models.JSONField(default=list)  # Since its upload. See `diary.imports.erased`.

    def sample(self) -> list[dict[str, Any]]:
        """Returns the preview's first entries, with local times that templates will not convert."""
        return [
            row
            | {"date": date.fromisoformat(row["date"])}
            | {
                name: datetime.fromisoformat(row[name][:19])
                for name in ("start", "end")
                if row[name]
            }
            for row in self.preview["sample"]
        ]


class ImportedPatient(models.Model):
    """What an import did to one patient, apart from the rows that carry its number."""

    source = models.ForeignKey(Import, models.CASCADE, related_name="patients")
    patient = models.ForeignKey(Patient, models.CASCADE, related_name="+")
    created = models.BooleanField()
    filled = models.JSONField()  # The details that it set, as text.
    completed = models.JSONField()  # Earlier imports' entries: [kind, key, their values before].


class UploadPart(models.Model):
    """A piece of a file that is waiting. It is here so that workers need no shared disk."""

    in_backups = False  # A file holds more than is ever stored, such as locations.

    source = models.ForeignKey(Import, models.CASCADE, related_name="parts")
    data = models.BinaryField()


class Importable(models.Model):
    """A row that an import may have stored, and that undoing it then takes out."""

    # Cleared by any edit, so that undoing an import never takes someone's own work with it.
    import_id = models.BigIntegerField(null=True, editable=False)

    class Meta:
        abstract = True
