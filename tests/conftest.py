import os
import re
from datetime import UTC, datetime
from uuid import uuid4

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis

from tests import files
from tests.commands import command
from tests.diary.accounts.helpers import make_clinic, make_patient, make_staff, signed_in
from tests.diary.api.helpers import Api
from tests.servers import mail_server, push_service

hypothesis.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
hypothesis.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("TEST_NO_SKIPS") and "privileged" not in item.keywords:
        report.outcome, report.longrepr = "failed", f"No skips are allowed: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def own_backup_folder(settings, tmp_path_factory):
    """So that no test restores by another's ledger. The folder is made only if it is used."""
    settings.BACKUP_DIR = tmp_path_factory.getbasetemp() / f"backups-{uuid4()}"


@pytest.fixture
def clock(time_machine):
    """Noon UTC on Monday 15 June 2026."""
    time_machine.move_to(datetime(2026, 6, 15, 12, tzinfo=UTC))
    return time_machine


@pytest.fixture
def clinic(db, clock):
    return make_clinic("north")


@pytest.fixture
def patient(clinic):
    return make_patient(clinic, "p1")


@pytest.fixture
def api(patient):
    return Api(patient)


@pytest.fixture
def staff(clinic):
    """A browser signed in as the clinic's administrator."""
    return signed_in(make_staff(clinic, "administrator"))


@pytest.fixture
def load(tmp_path, clinic):
    """Runs `import_diaries` on this text or these bytes."""

    def run(content, *options, into=clinic):
        (tmp_path / "file").write_bytes(files.as_file(content).read())
        return command("import_diaries", tmp_path / "file", "--clinic", into.slug, *options)

    return run


@pytest.fixture
def inbox(settings):
    """What a real SMTP server on this machine has received."""
    with mail_server() as (port, messages):
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", port
        settings.SENDS_EMAIL = True
        yield messages


@pytest.fixture
def push(settings):
    """A push service on this machine, and the only one that may be contacted."""
    with push_service() as service:
        settings.PUSH_SERVICES = [re.escape(service.url)]
        yield service


def uses_database(item):
    fixtures = {"db", "transactional_db"}
    return item.get_closest_marker("django_db") or not fixtures.isdisjoint(item.fixturenames)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if uses_database(item) and not item.get_closest_marker("slow"):
            item.add_marker(pytest.mark.postgres)
        if item.path.parent.name == "browser":  # They share one process, and so one demo.
            item.add_marker(pytest.mark.xdist_group("browser"))
