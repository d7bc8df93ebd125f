"""Who can sign in, and how they came to."""

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac

from diary.models.clinics import Clinic, Patient


class User(AbstractBaseUser):
    """A patient's account or a staff member's, never both."""

    email = models.EmailField(unique=True)
    name = models.CharField(max_length=200, blank=True)
    is_active = models.BooleanField(default=True)
    oidc_issuer = models.TextField(blank=True)
    oidc_subject = models.TextField(blank=True)  # Unlike an address, never given to someone else.

    objects = BaseUserManager["User"]()

    USERNAME_FIELD = "email"

    @property
    def label(self) -> str:
        return self.name or self.email

    @property
    def draft_key(self) -> str:
        """The key under which a browser that has timed out keeps what they had typed."""
        return salted_hmac("cephalog.drafts", str(self.pk), algorithm="sha256").hexdigest()


class Membership(models.Model):
    """A member of staff's role at one clinic."""

    class Role(models.TextChoices):
        ADMINISTRATOR = "administrator"
        CLINICIAN = "clinician"
        NURSE = "nurse"

    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    clinic = models.ForeignKey(Clinic, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "clinic"], name="one_membership")]


class Invitation(models.Model):
    """A single-use link, for either a patient or a role. Only its hash is kept."""

    in_backups = False  # A restore would revive those that had been used or withdrawn.

    digest = models.CharField(max_length=64, unique=True)
    clinic = models.ForeignKey(Clinic, models.CASCADE)
    patient = models.ForeignKey(Patient, models.CASCADE, null=True)
    role = models.CharField(max_length=20, choices=Membership.Role, blank=True)
    email = models.EmailField(blank=True)
    made_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()

    # A link to an existing account also needs a code, from a second member of staff.
    confirmed_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    code_digest = models.CharField(max_length=64, blank=True)
    attempts = models.SmallIntegerField(default=0)


class Session(models.Model):
    """A browser, signed in or on its way to that. Only the hash of its cookie is kept."""

    in_backups = False  # A restore would sign in again those who had been signed out.

    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="sessions")
    data = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
    used_at = models.DateTimeField()
    expires_at = models.DateTimeField(db_index=True)


class ApiToken(models.Model):
    """A program's sign-in to the API, as one user. Only the hash of its secret is kept."""

    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    password_hash = models.CharField(max_length=64)  # So that a new password ends the token.
    name = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()


class RequestCountQuerySet(models.QuerySet["RequestCount"]):
    def settle(self, *, minute: int, caller: str, requests: int) -> int:
        """Adds one process's requests, and returns the caller's total for the minute."""
        own = self.filter(minute=minute, caller=caller)
        _, is_first = self.get_or_create(minute=minute, caller=caller, defaults={"requests": 0})
        if is_first:
            self.filter(minute__lt=minute - 1).delete()
        own.update(requests=models.F("requests") + requests)
        return own.values_list("requests", flat=True).first() or requests


class RequestCount(models.Model):
    """One caller's requests in one minute, over all web processes."""

    in_backups = False

    minute = models.BigIntegerField()
    caller = models.CharField(max_length=64)
    requests = models.IntegerField()

    objects = RequestCountQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["minute", "caller"], name="one_count")]


class FormReply(models.Model):
    """The reply to a form, kept for a while in case the form is sent again."""

    in_backups = False

    digest = models.CharField(max_length=64, unique=True)  # Of what was sent.
    browser = models.CharField(max_length=64)
    holder = models.BigIntegerField(null=True)  # The account that was signed in afterwards.
    reply = models.TextField(blank=True)  # Encrypted under what was sent. Empty until answered.
    at = models.DateTimeField(default=timezone.now, db_index=True)
