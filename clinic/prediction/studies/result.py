import csv
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from clinic.prediction.reports.section import Section


@dataclass(kw_only=True)
class Options:
    """The options of the `study` command."""

    method: str
    target: str | None = None
    predict: Path | None = None
    report: Path | None = None
    search: bool = False
    seed: int | None = None
    steps: int | None = None
    date_order: str | None = None


@dataclass
class Result:
    title: str
    notes: list[str]
    summary: dict[str, object]  # For --json.
    sections: list[Section]
    predictions: dict[str, list[Any]] = field(default_factory=dict)  # Columns, for --predict.

    def as_json(self) -> str:
        return json.dumps(self.summary, indent=2, allow_nan=False)

    def as_text(self) -> str:
        tables = (
            section.as_text() for section in self.sections if section.table and not section.figure
        )
        return "\n\n".join(["\n".join([self.title, *self.notes]), *tables])

    def as_html(self) -> str:
        """Render one file that needs no network."""

        def static(name: str) -> str:
            return Path(str(finders.find(name))).read_text("utf-8")

        context = {
            "styles": static("diary/base.css") + static("clinic/clinic.css"),
            "plotly": static(f"{settings.PLOTLY_FOLDER}/plotly.min.js"),
            "charts": static("clinic/charts.js"),
        }
        return render_to_string("clinic/report.html", vars(self) | context)

    def write_predictions(self, output: Any) -> None:
        writer = csv.writer(output, lineterminator="\n")
        writer.writerows([self.predictions, *zip(*self.predictions.values(), strict=True)])
