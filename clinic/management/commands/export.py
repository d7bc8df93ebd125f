from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from clinic import exports
from clinic.management.base import ClinicCommand
from diary.models import Clinic, Patient
from diary.record import recounts


class Command(ClinicCommand):
    help = "Writes a clinic's data to standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("kind", choices=exports.KINDS)
        parser.add_argument("--format", choices=exports.FORMATS, help="Default: csv. FHIR is JSON.")
        parser.add_argument("--patient", metavar="REF", help="Only this patient.")
        parser.add_argument(
            "--research", action="store_true", help="Pseudonyms, shifted dates and no free text."
        )

    def handle(self, kind: str, format: str | None, research: bool, **options: Any) -> None:
        if kind == "fhir" and research:
            raise CommandError(exports.NO_RESEARCH_FHIR)
        if kind == "fhir" and format not in (None, "json"):
            raise CommandError("A FHIR Bundle is always JSON.")
        if format == "xlsx" and self.stdout.isatty():
            raise CommandError("A workbook cannot be shown here. Add `> FILE.xlsx`.")
        subject = self._subject(self.clinic(options["clinic"]), options["patient"])
        recounts.recount(exports.patients_of(subject))  # So that no file mixes two migraine rules.
        for piece in exports.stream(subject, None, kind, format or "csv", research=research):
            if format == "xlsx":
                self.stdout.buffer.write(piece)
            else:
                self.stdout.write(piece.decode(), ending="")

    def _subject(self, clinic: Clinic, reference: str | None) -> Clinic | Patient:
        if reference is None:
            return clinic
        if patient := clinic.patients.filter(reference=reference).first():
            return patient
        raise CommandError(f"Clinic {clinic.slug} has no patient “{reference}”.")
