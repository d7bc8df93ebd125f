from argparse import ArgumentParser
from collections.abc import Collection
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from clinic.management import base
from clinic.prediction.studies.result import Options
from diary.imports.reading import dates


class Command(base.Command):
    help = "Trains and validates on a file, with the scheduled jobs' code. Needs no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("family", choices=["recurrence", "response", "diagnosis"])
        add("file", type=Path)
        add("--target", metavar="COLUMN", help="What to predict. Not for recurrence.")
        add("--method", help="By default, what the product does.")
        add("--predict", type=Path, metavar="FILE", help="Prints a CSV for its rows.")
        add("--json", action="store_true")
        add("--report", type=Path, metavar="FILE.html")
        add("--search", action="store_true", help="Runs the paper's grids. Takes hours.")
        add("--seed", type=base.whole_number, help="Deals patients into folds at random.")
        add("--steps", type=base.whole_number, help="Of annealing, for response.")
        add("--date-order", choices=dates.ORDERS, help="For 03/04/2026.")

    def handle(self, family: str, file: Path, **options: Any) -> None:
        # Imported only now, since it is too slow for --help.
        methods = import_module(f"clinic.prediction.studies.{family}").METHODS
        asked = Options(**{field.name: options[field.name] for field in fields(Options)})
        asked.method, report = asked.method or next(iter(methods)), asked.report
        if options["json"] and asked.predict:
            raise CommandError("--json and --predict both write to standard output. Choose one.")
        _check(asked, family, methods)

        result = methods[asked.method](file, lambda step: self.stderr.write(step, str), asked)
        if asked.predict:
            result.write_predictions(self.stdout)
        else:
            self.stdout.write(result.as_json() if options["json"] else result.as_text())
        if report:
            try:
                report.write_text(result.as_html(), "utf-8")
            except OSError as error:
                raise CommandError(f"Cannot write {report}: {error.strerror}.") from error


def _check(asked: Options, family: str, methods: Collection[str]) -> None:
    if (path := asked.report) and (
        path.suffix not in (".html", ".htm") or not path.parent.is_dir() or path.is_dir()
    ):
        raise CommandError(f"--report needs an .html file in a folder that exists, not {path}.")
    if asked.method not in methods:
        plain = ", ".join(name for name in methods if "+" not in name)
        endings = ", ".join(sorted({name[name.find("+") :] for name in methods if "+" in name}))
        hint = f" The paper's learners can end in {endings}." if endings else ""
        raise CommandError(f"There is no method “{asked.method}”. Use one of: {plain}.{hint}")
    if family == "recurrence" and (asked.target or "headache").casefold() != "headache":
        raise CommandError(
            "Recurrence always predicts the “headache” column, so it takes no --target."
        )
    if asked.search and (family, asked.method) != ("recurrence", "paper"):
        raise CommandError("--search is for --method paper, on recurrence.")
    if asked.steps and family != "response":
        raise CommandError("--steps is for response.")
