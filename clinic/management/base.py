"""What Cephalog's commands share: bad input ends in a message, not a traceback."""

from argparse import ArgumentParser, ArgumentTypeError
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from diary.imports.errors import FileError
from diary.models import Clinic


class Command(BaseCommand):
    requires_system_checks: list[str] = []  # They load every view, which doubles the start-up.

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except FileError as error:
            raise CommandError(str(error)) from error
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        except BrokenPipeError:  # As in `export days | head`.
            raise SystemExit(1) from None

    def print_invitation(self, email: str, link: str) -> None:
        self.stdout.write(f"Send this link to {email}. It works once, for 14 days:\n{link}")


class ClinicCommand(Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--clinic", required=True, metavar="SLUG")

    def clinic(self, slug: str) -> Clinic:
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            raise CommandError("The database is not set up. Run `migrate`, or `create_clinic`.")
        if clinic := Clinic.objects.filter(slug=slug).first():
            return clinic
        known = ", ".join(Clinic.objects.values_list("slug", flat=True)) or "none"
        raise CommandError(f"There is no clinic “{slug}”. Known: {known}. See `create_clinic`.")


def iso_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"“{text}” is not a date such as 2026-03-31") from None


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"“{text}” is not a whole number")
    return int(text)
