from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from clinic.management.base import ClinicCommand, whole_number
from diary.imports import undoing
from diary.models import Import


class Command(ClinicCommand):
    help = "Takes out what an import of diaries stored. With no number, lists the imports."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("number", nargs="?", type=whole_number)

    def handle(self, number: int | None, **options: Any) -> None:
        done = self.clinic(options["clinic"]).imports.filter(state=Import.State.DONE)
        if number is None:
            for row in done.order_by("pk"):
                self.stdout.write(f"{row.pk}\t{row.created_at:%Y-%m-%d %H:%M} UTC\t{row.name}")
        elif source := done.filter(pk=number).first():
            undoing.undo(source, None)
            self.stdout.write(f"Undid the import of {source.name}. What was edited since is kept.")
        else:
            raise CommandError(f"There is no import {number}. Leave the number out to list them.")
