from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from django.contrib.auth.password_validation import validate_password
from django.core.management import CommandError

from clinic.management import base
from diary.accounts import devices
from diary.models import User


class Command(base.Command):
    """Replaces Django's, which writes no audit row."""

    help = "Asks for an account's new password, which signs it out everywhere."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")

    def handle(self, email: str, **options: Any) -> None:
        user = User.objects.filter(email=email.lower()).first()
        if user is None:
            raise CommandError(f"No account has the address “{email}”.")
        try:
            password, again = getpass("New password: "), getpass("Again: ")
        except EOFError:
            raise CommandError("No password was given. Nothing was changed.") from None
        if password != again:
            raise CommandError("The passwords differ. Nothing was changed.")
        validate_password(password, user)
        devices.change_password(user, password, actor=None)
        self.stdout.write(f"{user.email} has a new password, and is signed out.")
