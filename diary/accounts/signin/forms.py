from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from diary.accounts import second_factor
from diary.models import User


def code_field(label: Any, help_text: Any = "") -> forms.CharField:
    hints = {"autocomplete": "one-time-code", "inputmode": "numeric"}
    return forms.CharField(
        label=label, help_text=help_text, max_length=20, widget=forms.TextInput(hints)
    )


class CodeForm(forms.Form):
    """Asks for a code, if the user has a second factor."""

    code = code_field(
        _("Code from your authenticator app"), _("Without your phone, use a recovery code.")
    )

    def __init__(self, data: Any, user: User) -> None:
        super().__init__(data)
        self.user = user
        if not second_factor.is_set_up(user):
            del self.fields["code"]

    def clean(self) -> None:
        # Last, so that a mistake in another field does not use up the code.
        if "code" in self.fields and not self.errors:
            try:
                second_factor.check(self.user, self.cleaned_data["code"])
            except forms.ValidationError as error:
                self.add_error("code", error)


class NewAppForm(CodeForm):
    new_code = code_field(_("Code that the new app shows"))
    field_order = ["new_code", "code"]

    def __init__(self, data: Any, user: User, secret: str) -> None:
        super().__init__(data, user)
        self.secret = secret
        if "code" in self.fields:
            self.fields["code"].label = _("Code from your old app")

    def clean_new_code(self) -> str:
        if not second_factor.is_current_code(self.secret, self.cleaned_data["new_code"]):
            raise forms.ValidationError(
                _("That code is wrong. Check your phone’s clock, and try the next.")
            )
        return self.cleaned_data["new_code"]


class TokenForm(CodeForm):
    name = forms.CharField(label=_("What it is for"), max_length=100)
    field_order = ["name", "code"]
