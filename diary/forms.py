"""The import's forms, which the patient's pages and the dashboard share."""

from datetime import date
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from diary.importers import cells, diaries, medicines
from diary.models import Import
from diary.rules import drugs
from diary.rules.limits import date_problem
from diary.selectors.setup import class_names
from diary.serializers.patients import TIME_ZONES
from diary.services import undoing, uploads

COLUMN_NAMES = {
    "patient": _("Patient"),
    "date": _("Date"),
    "start": _("Start"),
    "end": _("End"),
    "duration": _("Duration, with its unit"),
    "hours": _("Duration in hours"),
    "minutes": _("Duration in minutes"),
    "headache": _("Headache, yes or no"),
    "migraine": _("Migraine, yes or no"),
    "intensity": _("Pain, 0 to 10"),
    "medication": _("Medicines, by name"),
    "acute_medication": _("Medicine taken, yes or no"),
    "symptoms": _("Symptoms"),
    "triggers": _("Triggers"),
    "notes": _("Notes"),
    "sleep_hours": _("Hours of sleep"),
    "stress": _("Stress, 0 to 10"),
    "bleeding": _("Period, yes or no"),
}
# These say what to do with the preview. Any other answer changes it, so it is shown again.
CONFIRMATIONS = {"headache_free_between", "skip_bad_rows"}


class UploadForm(forms.Form):
    max_bytes = uploads.MAX_BYTES
    file = forms.FileField(
        label=_("A file"),
        help_text=_("From Migraine Buddy, Apple Health, another diary, a spreadsheet or Cephalog."),
    )


class AnswersForm(forms.Form):
    """Asks only what this file raises."""

    def __init__(self, data: Any, source: Import) -> None:
        super().__init__(data, initial=source.answers)
        self.source, preview = source, source.preview
        for name, field in self._questions().items():
            if name == preview.get("question") or name in source.answers:
                self.fields[name] = field
        if between := preview.get("between"):
            span = {
                end: date_format(date.fromisoformat(between[end]), "j M Y")
                for end in ("first", "last")
            }
            self.initial["headache_free_between"] = str(
                source.answers.get("headache_free_between", False)
            )
            self.fields["headache_free_between"] = forms.TypedChoiceField(
                label=_(
                    "From %(first)s to %(last)s, were the days between these attacks free of headache?"
                )
                % span,
                help_text=_(
                    "If not sure, the attacks are counted, but give no monthly rate or forecast."
                ),
                choices=[
                    ("False", _("Not sure")),
                    (
                        "True",
                        _("Yes, every attack was logged. Add %(days)s headache-free days.")
                        % between,
                    ),
                ],
                coerce=lambda answer: answer == "True",
                widget=forms.RadioSelect,
            )
        if preview.get("bad_rows"):
            self.fields["skip_bad_rows"] = forms.BooleanField(
                label=_("Skip the rows that cannot be read"), required=False
            )
        self.asked = [self[name] for name in self.fields]
        self.columns = [
            self._column(n, **column) for n, column in enumerate(preview.get("columns", ()))
        ]
        self.drugs = [self._drug(n, name) for n, name in enumerate(preview.get("drugs", ()))]
        if preview.get("zones"):
            own = [] if "timezone" in source.answers else [("", ", ".join(preview["zones"][:3]))]
            self.fields["timezone"] = forms.ChoiceField(
                label=_("The time zone of the file’s times"),
                choices=own + [(name, name) for name in sorted(TIME_ZONES)],
                required=False,
            )

    @property
    def only_confirms(self) -> bool:
        return "counts" in self.source.preview and set(self.changed_data) <= CONFIRMATIONS

    def answers(self) -> dict[str, Any]:
        given, preview = dict(self.cleaned_data), self.source.preview
        columns = dict(self.source.answers.get("columns", {}))
        for field, column in zip(self.columns, preview["columns"], strict=True):
            chosen = given.pop(field.name)
            if field.name in self.changed_data or preview.get("question") == "columns":
                columns[column["heading"]] = chosen
        names = zip(preview["drugs"], self.drugs, strict=True)
        meant = self.source.answers.get("drugs", {}) | {
            name: given.pop(field.name) for name, field in names
        }
        return {name: value for name, value in given.items() if value} | {
            "columns": columns,
            "drugs": meant,
        }

    def clean_patient(self) -> str:
        try:
            return cells.reference(self.cleaned_data["patient"])
        except ValueError as error:
            raise forms.ValidationError(f"This {error}.") from error

    def clean_last_day(self) -> date:
        day: date = self.cleaned_data["last_day"]
        if problem := date_problem(day, timezone.now()):
            raise forms.ValidationError(_(problem))
        return day

    def _questions(self) -> dict[str, forms.Field]:
        return {
            "patient": forms.CharField(
                label=_("The patient’s reference"),
                help_text=_("A new one adds the patient."),
                max_length=64,
            ),
            "last_day": forms.DateField(
                label=_("The date of the last row"),
                widget=forms.DateInput({"type": "date"}),
                input_formats=["%Y-%m-%d"],
            ),
            "date_order": forms.ChoiceField(
                label=_("In this file, 03/04/05 would mean"),
                choices=[
                    ("day-first", _("3 April 2005")),
                    ("month-first", _("4 March 2005")),
                    ("year-first", _("5 April 2003")),
                ],
                widget=forms.RadioSelect,
            ),
        }

    def _column(self, number: int, heading: str, example: str, read_as: str) -> forms.BoundField:
        options = [("", _("Not read")), *((name, COLUMN_NAMES[name]) for name in diaries.COLUMNS)]
        return self._choice(f"column_{number}", heading, options, read_as, example)

    def _drug(self, number: int, name: str) -> forms.BoundField:
        classes = class_names()
        options = [
            ("", _("Another headache medicine")),
            (medicines.IGNORE, _("Not a medicine")),
            (
                _("One of these kinds"),
                [(kind.value, classes[kind]) for kind in drugs.DrugClass if kind != "unknown"],
            ),
            (_("Another name for"), sorted((drug.name, drug.name) for drug in drugs.CATALOGUE)),
        ]
        chosen = uploads.answers_of(self.source).drugs.get(name, "")
        return self._choice(f"drug_{number}", name.capitalize(), options, chosen)

    def _choice(
        self, name: str, label: str, options: Any, initial: str, hint: str = ""
    ) -> forms.BoundField:
        self.fields[name] = forms.ChoiceField(
            label=label, choices=options, initial=initial, help_text=hint, required=False
        )
        return self[name]


def act(source: Import, posted: Any, actor: Any, clinical: Any = None) -> AnswersForm | None:
    """Does what the pressed button says. Returns the form if its page must be shown again."""
    if posted and "discard" in posted:
        uploads.discard(source)
    elif posted and "undo" in posted and source.state == Import.State.DONE:
        try:
            undoing.undo(source, actor, clinical)
        except forms.ValidationError as error:
            source.preview = {"problem": error.messages[0]}
            return AnswersForm(None, source)
    elif source.state == Import.State.PREVIEW:
        form = AnswersForm(posted, source)
        if not form.is_valid():
            return form
        store = "store" in posted and form.only_confirms
        uploads.answer(source, form.answers(), store=store, clinical=clinical)
    return None
