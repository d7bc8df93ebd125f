from django.db import models

from diary.models import Membership, Patient


class FhirToken(models.Model):
    """Lets another system read part of one clinic's records. Only its hash is kept."""

    digest = models.CharField(max_length=64, unique=True)
    maker = models.ForeignKey(Membership, models.CASCADE, related_name="+")  # Gives the clinic.
    name = models.CharField(max_length=100)
    types = models.JSONField()
    patient = models.ForeignKey(Patient, models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()
