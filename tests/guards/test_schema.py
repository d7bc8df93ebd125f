"""Schemathesis sends valid and invalid requests to every operation in the OpenAPI schema."""

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import Phase, given, settings
from schemathesis import GenerationMode, checks
from schemathesis.core.parameters import ParameterLocation

from diary.accounts import devices
from tests.diary.accounts.helpers import make_staff

checks.load_all_checks()
pytestmark = [pytest.mark.slow, pytest.mark.postgres]


@pytest.fixture
def schema(entries):
    """After `entries`, because each request of the test client connects these signals again."""
    signals = (request_started, request_finished)
    for signal in signals:  # As Django's test client does, to keep the test's transaction.
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application())
    for signal in signals:
        signal.connect(close_old_connections)


@pytest.mark.parametrize(("who", "examples"), [("patient", 20), ("staff", 4)])
def test_no_server_error_and_no_mismatch(schema, patient, entries, who, examples):
    user = patient.user if who == "patient" else make_staff(patient.clinic)
    headers = {"Authorization": f"Bearer {devices.issue_token(user)[0]}"}
    headers["Accept-Encoding"] = "identity"  # Its in-process client does not unzip.
    statuses = set()

    def send(case):
        # No schema can say "not in the future", or "after the start".
        excused = [checks.positive_data_acceptance]
        if case.path.endswith("/sync"):  # It rejects each bad change inside a 200, by design.
            excused.append(checks.negative_data_rejection)
        with transaction.atomic():
            reply = case.call(headers=headers)
            transaction.set_rollback(True)
        statuses.add(reply.status_code)
        case.validate_response(reply, excluded_checks=excused, headers=headers)

    def probe(case):
        send(case)
        # Again with real ids, or nearly every reply would be a 404.
        path = case.meta.components.get(ParameterLocation.PATH)
        if path and path.mode == GenerationMode.POSITIVE:
            real = {"patient_id": patient.pk, "id": entries.get(case.path.split("/")[-2])}
            case.path_parameters |= {name: real[name] for name in case.path_parameters}
            send(case)

    briefly = settings(max_examples=examples, phases=[Phase.generate])
    for result in schema.get_all_operations():
        for mode in GenerationMode:
            briefly(given(result.ok().as_strategy(generation_mode=mode))(probe))()
    assert {200, 201, 204, 400, 404} <= statuses
