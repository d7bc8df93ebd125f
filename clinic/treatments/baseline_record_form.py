from datetime import date
from typing import Any

from django import forms

from clinic.pages.editing import EditForm
from clinic.pages.fields import DateField
from clinic.treatments.rules import predictors
from clinic.treatments.rules.predictors import BASELINE, SECTIONS, Values


class RecordForm(EditForm):
    """The predictors of response. What is already `recorded` elsewhere shows as a hint."""

    defaults = ("date",)

    def __init__(self, data: Any, *, today: date, typed: Values, recorded: Values) -> None:
        shown = {
            key: f"{value:g}" if BASELINE[key].plausible else bool(value)
            for key, value in typed.items()
        }
        super().__init__(data, initial={"date": today, **shown})
        self.fields["date"] = DateField(
            label="Known on",
            latest=today,
            help_text="It counts for injections from this day on. Set it back only if all of it was known then.",
        )
        for key, predictor in BASELINE.items():
            hint = (
                f"Already known: {predictors.in_words(key, recorded[key])}"
                if key in recorded
                else ""
            )
            common: dict[str, Any] = {
                "label": predictor.title,
                "required": False,
                "help_text": hint,
            }
            self.fields[key] = (
                forms.FloatField(
                    min_value=predictor.plausible[0], max_value=predictor.plausible[1], **common
                )
                if predictor.plausible
                else forms.NullBooleanField(**common)
            )

    def sections(self) -> list[tuple[str, list[Any]]]:
        return [
            ("When", [self["date"]]),
            *((title, [self[key] for key in keys]) for title, keys in SECTIONS.items()),
        ]

    def values(self) -> Values:
        return predictors.known({key: self.cleaned_data[key] for key in BASELINE})
