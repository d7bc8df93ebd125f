from django import forms

from clinic import exports


class ExportForm(forms.Form):
    kind = forms.ChoiceField(label="What", choices=exports.KINDS.items())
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
