from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from clinic.fhir import tokens
from clinic.fhir.resources import TYPES
from clinic.fhir.token_forms import USUAL_DAYS, TokenForm
from clinic.management.base import ClinicCommand, whole_number
from diary.models import Clinic, Membership


class Command(ClinicCommand):
    help = "Makes, lists or revokes the tokens with which other systems read FHIR."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("action", choices=["create", "list", "revoke"])
        add("--name", help="create: the system that will use it")
        add("--administrator", metavar="EMAIL", help="create: who answers for it")
        add("--types", default="", help=f"create: any of {','.join(TYPES)}")
        add("--patient", metavar="REF", help="create: limit it to one patient")
        add("--days", type=whole_number, default=USUAL_DAYS, help="create: how long it lasts")
        add("--id", type=whole_number, help="revoke: its number in `list`")

    def handle(self, action: str, **options: Any) -> None:
        clinic = self.clinic(options["clinic"])
        by_id = {token.pk: token for token in tokens.of_clinic(clinic)}
        if action == "create":
            self.stdout.write(self._create(clinic, options))
        elif action == "list":
            for pk, token in by_id.items():
                whom = token.patient.reference if token.patient else "every patient"
                row = [pk, token.name, whom, ",".join(token.types), token.expires_at.date()]
                self.stdout.write("\t".join(map(str, row)))
        elif options["id"] in by_id:
            tokens.revoke(by_id[options["id"]])
        else:
            raise CommandError("Give --id, with a number that `fhir_token list` shows.")

    def _create(self, clinic: Clinic, options: dict[str, Any]) -> str:
        maker = clinic.memberships.filter(
            role=Membership.Role.ADMINISTRATOR,
            user__email__iexact=options["administrator"] or "",
            user__is_active=True,
        ).first()
        if maker is None:
            raise CommandError(
                "Give --administrator, with the address of one who has joined this clinic."
            )
        if options["patient"] is not None and not options["patient"].strip():
            raise CommandError("--patient is empty. Leave it out to allow every patient.")
        types = options["types"].replace(",", " ").split()
        form = TokenForm(options | {"types": types}, clinic)
        if not form.is_valid():
            raise CommandError(" ".join(f"--{name}: {why[0]}" for name, why in form.errors.items()))
        return tokens.issue(maker, **form.cleaned_data)
