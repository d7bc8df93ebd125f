from argparse import ArgumentParser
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
        parser.add_argument("family", choices=["recurrence", "response", "diagnosis"])
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--target", metavar="COLUMN", help="What to predict. Not for recurrence."
        )
        parser.add_argument("--method", help="By default, what the product does.")
        parser.add_argument(
            "--predict", type=Path, metavar="FILE", help="Prints a CSV for its rows."
        )
        parser.add_argument("--json", action="store_true")
        parser.add_argument("--report", type=Path, metavar="FILE.html")
        parser.add_argument(
            "--search", action="store_true", help="Runs the paper's grids. Takes hours."
        )
        parser.add_argument(
            "--seed", type=base.whole_number, help="Deals patients into folds at random."
        )
        parser.add_argument("--steps", type=base.whole_number, help="Of annealing, for response.")
        parser.add_argument("--date-order", choices=dates.ORDERS, help="For 03/04/2026.")

    def handle(self, family: str, file: Path, **options: Any) -> None:
        report = options["report"]
        if options["json"] and options["predict"]:
            raise CommandError("--json and --predict both write to standard output. Choose one.")
        if report and (
            report.suffix not in (".html", ".htm") or not report.parent.is_dir() or report.is_dir()
        ):
            raise CommandError(
                f"--report needs an .html file in a folder that exists, not {report}."
            )
        # Imported only now, since it is too slow for --help.
        methods = import_module(f"clinic.prediction.studies.{family}").METHODS
        options["method"] = options["method"] or next(iter(methods))
        if options["method"] not in methods:
            plain = ", ".join(name for name in methods if "+" not in name)
            endings = ", ".join(sorted({name[name.find("+") :] for name in methods if "+" in name}))
            hint = f" The paper's learners can end in {endings}." if endings else ""
            raise CommandError(
                f"There is no method “{options['method']}”. Use one of: {plain}.{hint}"
            )
        if family == "recurrence" and (options["target"] or "headache").casefold() != "headache":
            raise CommandError(
                "Recurrence always predicts the “headache” column, so it takes no --target."
            )
        if options["search"] and (family, options["method"]) != ("recurrence", "paper"):
            raise CommandError("--search is for --method paper, on recurrence.")
        if options["steps"] and family != "response":
            raise CommandError("--steps is for response.")

        asked = Options(**{field.name: options[field.name] for field in fields(Options)})
        result = methods[asked.method](file, lambda step: self.stderr.write(step, str), asked)
        if options["predict"]:
            result.write_predictions(self.stdout)
        else:
            self.stdout.write(result.as_json() if options["json"] else result.as_text())
        if report:
            try:
                report.write_text(result.as_html(), "utf-8")
            except OSError as error:
                raise CommandError(f"Cannot write {report}: {error.strerror}.") from error
