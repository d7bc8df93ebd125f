"""Schemathesis sends valid and invalid requests to every operation in the OpenAPI schema."""

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import Phase, given, settings
from schemathesis import GenerationMode, checks

from diary.services import devices
from tests.helpers import make_staff

checks.load_all_checks()


@pytest.fixture
def schema(db):
    signals = (request_started, request_finished)
    for signal in signals:  # As Django's test client does, to keep the test's transaction.
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application())
    for signal in signals:
        signal.connect(close_old_connections)


@pytest.mark.parametrize(
    ("who", "examples"),
    [
        ("patient", 2),
        pytest.param("patient", 25, marks=pytest.mark.slow),
        pytest.param("staff", 8, marks=pytest.mark.slow),
    ],
)
def test_no_server_error_and_no_mismatch(schema, patient, entries, who, examples):
    user = patient.user if who == "patient" else make_staff(patient.clinic)
    headers = {"Authorization": f"Bearer {devices.issue_token(user)[0]}"}
    headers["Accept-Encoding"] = "identity"  # Its in-process client does not unzip.
    statuses, failures = set(), []

    def send(case):
        # No schema can say "not in the future", or "after the start".
        excused = [checks.positive_data_acceptance]
        if case.path.endswith("/sync"):  # It rejects each bad change inside a 200, by design.
            excused.append(checks.negative_data_rejection)
        # The ids are real, or nearly every reply would be a 404.
        known = {"patient_id": patient.pk, "id": entries.get(case.path.split("/")[-2])}
        if case.path_parameters:
            if any(
                str(part.mode.value) == "negative"
                for where, part in case.meta.components.items()
                if where.value == "path"
            ):
                known = {}
            case.path_parameters |= {
                name: known[name] for name in case.path_parameters.keys() & known
            }
        with transaction.atomic():
            reply = case.call(headers=headers)
            transaction.set_rollback(True)
        statuses.add(reply.status_code)
        case.validate_response(reply, excluded_checks=excused, headers=headers)

    for result in schema.get_all_operations():
        for mode in GenerationMode:
            strategy = result.ok().as_strategy(generation_mode=mode)
            try:
                settings(max_examples=examples, phases=[Phase.generate])(given(strategy)(send))()
            except BaseException as e:
                failures.append(
                    f"{result.ok().label} {mode} {type(e)} {getattr(e, 'message', e)}"[:1200]
                    .replace("\n", " ")
                    .replace("  ", "")
                )
    assert not failures, "\n".join(failures)
    assert {200, 201, 204, 400, 404} <= statuses
