from django.db import models

from diary.models.clinics import Clinic


class TrainingSet(models.Model):
    """Whose data one training read. Its model version is deleted with it, or is never stored."""

    clinic = models.ForeignKey(Clinic, models.CASCADE, related_name="training_sets")
    opened_at = models.DateTimeField(auto_now_add=True)
    people = models.JSONField(null=True)  # Null while it is being read: it could hold anyone.
