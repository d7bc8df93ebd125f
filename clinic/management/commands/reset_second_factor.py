from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from clinic.management import base
from diary.accounts import second_factor
from diary.models import User


class Command(base.Command):
    help = "Signs a member of staff out everywhere, and has them set up a new authenticator app."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")

    def handle(self, email: str, **options: Any) -> None:
        user = User.objects.filter(email=email.lower(), patient=None).first()
        if user is None:
            raise CommandError(f"No member of staff has the address “{email}”.")
        second_factor.reset(user)
        self.stdout.write(f"{user.email} is signed out, and their second factor is reset.")
