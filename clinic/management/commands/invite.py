from argparse import ArgumentParser
from typing import Any

from django.core.validators import EmailValidator

from clinic.management.base import ClinicCommand
from diary.accounts import invitations
from diary.models import Membership


class Command(ClinicCommand):
    help = "Prints a link with which a member of staff joins a clinic."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("email")
        parser.add_argument("--role", choices=Membership.Role.values, default="clinician")

    def handle(self, email: str, clinic: str, role: str, **options: Any) -> None:
        EmailValidator(f"“{email}” is not an e-mail address.")(email)
        secret = invitations.invite_staff(self.clinic(clinic), email, role)
        self.print_invitation(email, invitations.link(secret))
