from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from clinic.diagnosis import case_file, cases
from clinic.management.base import ClinicCommand
from clinic.management.importing import within_limits
from clinic.treatments import cohort, cohort_file
from diary.imports.errors import FileError, opened
from diary.imports.reading import cells
from diary.models import Clinic


def _store_cases(clinic: Clinic, rows: list[case_file.PastCase], *, dry_run: bool) -> str:
    new, corrected = cases.import_cases(clinic, rows, dry_run=dry_run)
    report = f"{new + corrected:,} of {len(rows):,} cases."
    if corrected:
        report += f" Of those, corrected diagnoses: {corrected:,}."
    return report if new + corrected >= len(rows) else f"{report} The rest are already there."


def _store_cycles(clinic: Clinic, rows: list[cohort_file.ImportedCycle], *, dry_run: bool) -> str:
    new, corrected = cohort.import_cycles(clinic, rows, dry_run=dry_run)
    unchanged = len(rows) - new - corrected
    return f"{new:,} new cycles and {corrected:,} corrected. Unchanged: {unchanged:,}."


def _references(clinic: Clinic) -> set[str]:
    tables = (clinic.patients, clinic.cases, clinic.past_cycles)
    return {name for rows in tables for name in rows.values_list("reference", flat=True)} - {""}


KINDS: dict[str, tuple[Callable[..., Any], Callable[..., str]]] = {
    "intakes": (case_file.read, _store_cases),
    "treatments": (cohort_file.read, _store_cycles),
}


class Command(ClinicCommand):
    help = "Imports a clinic's past cases."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("kind", choices=KINDS)
        parser.add_argument("file", type=Path)
        parser.add_argument("--dry-run", action="store_true", help="Check, but store nothing.")

    @within_limits()
    def handle(self, kind: str, file: Path, dry_run: bool, **options: Any) -> None:
        clinic = self.clinic(options["clinic"])
        read, store = KINDS[kind]
        try:
            with opened(file) as stream:
                rows, notes = read(stream)
                cells.refuse_lookalikes(
                    filter(None, (row.reference for row in rows)), _references(clinic)
                )
        except FileError as error:
            raise CommandError(f"Nothing was stored.\n{error}") from error
        verb = "Would store" if dry_run else "Stored"
        self.stdout.write("\n".join([f"{verb} {store(clinic, rows, dry_run=dry_run)}", *notes]))
