from django import forms

from clinic import exports

KINDS = {
    "days": "Days: one row per logged day",
    "attacks": "Attacks",
    "doses": "Doses",
    "summaries": "Summaries: one row per patient",
    "risks": "Current risks",
    "record": "Whole records, which Cephalog can import",
    "fhir": "Whole records, as a FHIR R4 Bundle",
}


class ExportForm(forms.Form):
    kind = forms.ChoiceField(label="What", choices=[(kind, KINDS[kind]) for kind in exports.KINDS])
    format = forms.ChoiceField(
        choices=[(name, name.upper()) for name in exports.FORMATS], help_text="FHIR is always JSON."
    )
    research = forms.BooleanField(
        label="For research: pseudonyms, shifted dates and no free text",
        help_text="Leaves out patients who declined training, and each diary’s last 1 to 13 weeks. "
        "It is still personal data.",
        required=False,
    )

    def clean(self) -> None:
        if self.cleaned_data.get("kind") == "fhir" and self.cleaned_data.get("research"):
            self.add_error("research", exports.NO_RESEARCH_FHIR)
