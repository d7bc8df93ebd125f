"""Importing large files, and refusing hostile ones, through the command."""

import io
import random
import tempfile
import zipfile
from argparse import Namespace
from collections.abc import Callable
from datetime import date, timedelta
from itertools import count
from pathlib import Path

import xlsxwriter
from django.core.management import call_command

from benchmarks import harness
from benchmarks.service.commands import timed
from benchmarks.service.report import duration
from diary.models import Import

STEPS = (
    '<Record type="HKQuantityTypeIdentifierStepCount" sourceName="A phone" unit="count" value="{}" '
    'creationDate="2025-01-01 08:00:00 +0100" startDate="2025-01-01 08:00:00 +0100" '
    'endDate="2025-01-01 08:10:00 +0100"/>\n'
)
HEADACHE = (
    '<Record type="HKCategoryTypeIdentifierHeadache" value="HKCategoryValueSeverityMild" '
    'startDate="{0} 08:00:00 +0100" endDate="{0} 11:00:00 +0100"/>\n'
)


def run(options: Namespace) -> None:
    with tempfile.TemporaryDirectory() as name:
        file, slugs = Path(name, "file"), (f"files-{number}" for number in count())

        def clinic() -> str:
            slug = next(slugs)
            call_command("create_clinic", slug, stdout=io.StringIO(), stderr=io.StringIO())
            return slug

        _days(file, 1, 1095)
        empty = iter([clinic() for _ in range(7)])
        (work,) = harness.milliseconds(
            lambda: call_command("import_diaries", file, clinic=next(empty), stdout=io.StringIO()),
            repeats=7,
        )
        rows = [["1,095 days, without start-up", duration(work), ""]]
        filled: list[str] = []
        cases: dict[str, tuple[Callable[[], object], bool]] = {
            "1,095 days": (lambda: _days(file, 1, 1095), False),
            "A million days, for 1,000 patients": (lambda: _days(file, 1000, 1000), False),
            "The same, from `export record`": (lambda: _record(file, filled[-1]), False),
            "The same, in a workbook": (lambda: _workbook(file, 1000, 1000), False),
            "A million attacks, for 1,000 patients": (lambda: _attacks(file, 1000, 1000), False),
            "A 500 MB Apple export": (lambda: _apple(file, 500), False),
            "Refusing a zip that expands to 5 GB": (lambda: _bomb(file), True),
        }
        for title, (make, refused) in cases.items():
            make()
            one = ("--patient", "P") if "Apple" in title else ()
            filled.append(clinic())
            found = timed(
                title, "import_diaries", file, "--clinic", filled[-1], *one, refused=refused
            )
            rows.append([title, duration(found.ms), f"{found.peak_mb:.0f}"])
        days = Import.objects.get(clinic__slug=filled[1])
        found = timed("Undoing the million days", "undo_import", days.pk, "--clinic", filled[1])
        rows.append([found.name, duration(found.ms), f"{found.peak_mb:.0f}"])
    harness.table(["Import", "Time", "Peak MB"], rows)


def _day_rows(patients: int, days: int) -> list[list[str]]:
    dice, rows = random.Random(0), [["patient", "date", "headache", "intensity", "medication"]]
    dates = [date(2025, 12, 31) - timedelta(ago) for ago in range(days)]
    for patient in range(patients):
        for day in dates:
            answers = ["yes", str(dice.randint(1, 9)), dice.choice(["", "Imigran"])]
            rows.append(
                [f"P{patient}", str(day), *(answers if dice.random() < 0.3 else ["no", "", ""])]
            )
    return rows


def _days(file: Path, patients: int, days: int) -> None:
    file.write_text("".join(",".join(row) + "\n" for row in _day_rows(patients, days)))


def _workbook(file: Path, patients: int, days: int) -> None:
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(_day_rows(patients, days)):
            sheet.write_row(number, 0, row)


def _attacks(file: Path, patients: int, each: int) -> None:
    dice, drugs = random.Random(0), ("Zomig", "Sumatriptan 50mg", "Ibuprofen 400mg", "Naproxen")
    lines = (
        f"P{patient},{date(2025, 12, 31) - timedelta(3 * n):%d/%m/%Y},"
        f"{dice.randrange(24)}:{dice.randrange(60):02},{dice.randrange(30, 1800, 5)}min,"
        f"{dice.randint(1, 10)},{dice.choice(drugs)}\n"
        for patient in range(patients)
        for n in range(each)
    )
    file.write_text("patient,date,time,duration,pain,medication\n" + "".join(lines))


def _record(file: Path, clinic: str) -> None:
    with file.open("w") as export:
        call_command("export", "record", clinic=clinic, stdout=export)


def _apple(file: Path, megabytes: int) -> None:
    steps = "".join(STEPS.format(number) for number in range(10**6 // len(STEPS)))
    with file.open("w") as export:
        export.write("<HealthData>\n")
        for ago in range(megabytes):
            export.write(steps + HEADACHE.format(date(2025, 12, 31) - timedelta(2 * ago)))
        export.write("</HealthData>\n")


def _bomb(file: Path) -> None:
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("export.xml", "w", force_zip64=True) as member,
    ):
        for _ in range(500):
            member.write(bytes(10**7))
