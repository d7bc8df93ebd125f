from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from clinic.administration import storage
from clinic.management.base import ClinicCommand
from clinic.pages import words
from clinic.patients import erasure


class Command(ClinicCommand):
    help = "Erases a patient for good, with every model version that holds their data."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("reference", metavar="REF")
        parser.add_argument("--confirm", required=True, metavar="REF", help="The reference again.")

    def handle(self, reference: str, confirm: str, **options: Any) -> None:
        if confirm != reference:
            raise CommandError("--confirm is not the same reference. Nothing was erased.")
        versions = erasure.erase(self.clinic(options["clinic"]), reference)
        self.stdout.write(words.erased(versions, storage.compact_if_quick()))
