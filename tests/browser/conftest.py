import re
import shutil
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from tests.browser.people import Phone, join
from tests.servers import MANAGE, environment, running

# The headless shell opens a page in a fifth of the time.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
QUICK_HASH = Path(__file__).parent / "quick_hash"

numbers = count(1)
expect.set_options(timeout=15_000)


@pytest.fixture(scope="package")
def browser():
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if program is None:
        pytest.skip("Needs Chromium on PATH, which .ci/run installs.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="package")
def url(browser, tmp_path_factory):
    """A real demo: the web server, the worker and its schedule."""
    folder = tmp_path_factory.mktemp("demo")
    with running([*MANAGE, "demo"], environment(folder, PYTHONPATH=str(QUICK_HASH))) as address:
        hold_other_trainings(folder)
        yield address


def hold_other_trainings(folder):
    """These tests need one model. The others are tested elsewhere, and would take a core."""
    with closing(sqlite3.connect(folder / "cephalog.sqlite3", timeout=20)) as database, database:
        database.execute(
            "UPDATE diary_task SET holder = NULL, leased_until = datetime('now', '+9 minutes') "
            "WHERE job_id IN (SELECT id FROM diary_job WHERE kind != 'recurrence' "
            "OR clinic_id != (SELECT id FROM diary_clinic WHERE slug = 'simulated'))"
        )


@pytest.fixture
def new_page(browser, url):
    """Opens pages in browsers of their own. A script error in any of them fails the test."""
    contexts, errors = [], []

    def open_page(width=390, height=800, **options):
        size = {"width": width, "height": height}
        contexts.append(browser.new_context(base_url=url, viewport=size, locale="en-GB", **options))
        contexts[-1].set_default_timeout(15_000)
        contexts[-1].on("weberror", lambda error: errors.append(error.error))
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def enter(new_page):
    def enter_as(who, **options):
        page = new_page(**({"width": 1366, "height": 768} if who == "clinician" else {}) | options)
        page.goto("/")
        page.get_by_role("button", name=f"Enter as {who}").click()
        page.wait_for_url(re.compile("/diary/|/clinic/"))
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        return page

    return enter_as


@pytest.fixture
def new_phone(new_page, url):
    """A new patient, whom the demo's clinician has invited, and who has joined on a phone."""

    def invite(**options):
        desk, number = requests.Session(), next(numbers)
        desk.get(url)

        def post(address, **fields):
            return desk.post(address, {"csrfmiddlewaretoken": desk.cookies["csrftoken"], **fields})

        post(f"{url}/demo/clinician")
        chart = post(f"{url}/clinic/simulated/patients/new", reference=f"T{number}").url
        page = new_page(**options)
        email = f"test{number}@example.invalid"
        join(page, re.search(r"/join/[\w-]+", post(chart + "invite").text)[0], email)
        return Phone(page, email, desk, chart).ready()

    return invite


@pytest.fixture
def phone(new_phone):
    return new_phone()
