from argparse import ArgumentParser
from typing import Any
from zoneinfo import available_timezones

from django.core.management import CommandError, call_command
from django.core.validators import EmailValidator
from django.db import connection, transaction

from clinic.administration.forms import EmergencyNumberField
from clinic.management import base
from diary.accounts import clinics, invitations
from diary.models import Membership


class Command(base.Command):
    help = "Makes a clinic, and invites its first administrator."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="A short name for commands and links.")
        parser.add_argument("--name", help="The name that people see.")
        parser.add_argument("--admin-email", help="Whom to invite as administrator.")
        parser.add_argument(
            "--timezone", default="UTC", help="Such as Europe/Madrid. Default: UTC."
        )
        parser.add_argument("--emergency-number", default="", help="For patients’ Call button.")

    def handle(self, slug: str, **options: Any) -> None:
        email, zone = options["admin_email"], options["timezone"]
        if zone not in available_timezones():
            raise CommandError(f"“{zone}” is not a time zone such as Europe/Madrid.")
        if email:
            EmailValidator(f"“{email}” is not an e-mail address.")(email)
        number = options["emergency_number"].strip()
        if number and not EmergencyNumberField(required=True).regex.match(number):
            raise CommandError(f"“{number}” is not a telephone number. Use digits only.")
        is_new = connection.vendor == "sqlite" and not connection.introspection.table_names()
        call_command("migrate", verbosity=0)
        if is_new:
            self.stdout.write(
                f"Created a new SQLite database, {connection.settings_dict['NAME']}. "
                "If you meant another database, check DATABASE_URL."
            )
        with transaction.atomic():
            clinic = clinics.create_clinic(
                slug, options["name"] or slug, timezone=zone, emergency_number=number
            )
            role = Membership.Role.ADMINISTRATOR
            secret = invitations.invite_staff(clinic, email, role) if email else None
        self.stdout.write(f"Created clinic {slug}.")
        if not number:
            suggested = clinic.suggested_emergency_number
            self.stderr.write(
                f"Its administrator will be asked to confirm {suggested} as the emergency number.",
                str,
            )
        if secret:
            self.print_invitation(email, invitations.link(secret))
        else:
            self.stderr.write(f"To let someone in, run: invite EMAIL --clinic {slug}", str)
