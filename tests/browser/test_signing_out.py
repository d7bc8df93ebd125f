"""What a phone shows and holds once its patient is no longer signed in."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from tests.diary.accounts.helpers import PASSWORD

SECRET = "zq7secret"

# As 0.1.0 leaves an outbox when someone else signs in.
LEAVE_OUTBOX = """([uid, entry]) => new Promise((resolve) => {
  const request = indexedDB.open(`diary-${uid}`, 1);
  request.onupgradeneeded = () => {
    request.result.createObjectStore("meta");
    request.result.createObjectStore("entries").put(entry, `attack:${entry.data.id}`);
  };
  request.onsuccess = () => resolve(request.result.close());
})"""


def notes(phone):
    return [attack["notes"] for attack in phone.at_clinic("attacks")]


def test_a_sign_out_from_elsewhere_hides_the_diary_and_keeps_its_outbox(phone):
    phone.offline()
    phone.note(SECRET)
    phone.staff_press("sign-out")
    phone.offline(False)
    phone.is_hidden()
    assert not any(text in phone.disk() for text in (SECRET, phone.email))
    phone.offline()
    phone.page.goto("/diary/#/calendar")
    phone.page.reload()
    phone.sees("Fever with a stiff neck")
    expect(phone.page.get_by_role("link", name="Call 112")).to_be_visible()
    phone.lacks("Calendar")
    phone.offline(False)
    phone.sign_in().synced()
    assert notes(phone) == [SECRET]


@pytest.mark.slow
def test_a_phone_whose_sign_in_had_lapsed_is_hidden_too_in_every_tab(phone):
    phone.page.context.clear_cookies()
    phone.note(SECRET)
    phone.sees("You can keep logging")
    phone.staff_press("sign-out")
    second = replace(phone, page=phone.page.context.new_page())
    second.page.goto("/diary/")
    for tab in (second, phone):
        tab.is_hidden()
    phone.sign_in().synced()
    assert notes(phone) == [SECRET]


@pytest.mark.slow
def test_ending_one_device_hides_only_that_one(phone, new_page):
    tablet = phone.on(new_page())
    tablet.page.goto("/accounts/")
    tablet.tap("Sign out")
    tablet.page.wait_for_load_state()
    tablet.page.context.clear_cookies()
    for device in (phone, tablet):
        device.page.goto("/diary/")
    phone.is_hidden()
    tablet.sees("You can keep logging")


@pytest.mark.slow
@pytest.mark.parametrize("cookie_lasts", [True, False])
def test_signing_out_offline_locks_the_outbox_and_closes_every_page(phone, cookie_lasts):
    phone.offline()
    phone.note(SECRET)
    phone.tap("Settings", "Sign out", "Lock and sign out")
    phone.is_hidden()
    assert SECRET not in phone.disk()
    phone.page.goto("about:blank")
    if not cookie_lasts:  # As in Safari, after a week.
        phone.page.context.clear_cookies(name=re.compile("_diary$"))
    phone.offline(False)
    assert phone.page.request.get("/accounts/", max_redirects=0).status == 302
    phone.sign_in().synced()
    assert notes(phone) == [SECRET]


@pytest.mark.slow
def test_the_next_patient_never_sees_the_last_ones_diary_even_offline(phone, new_phone):
    other = new_phone()
    phone.page.context.clear_cookies()
    phone.note(SECRET)
    phone.stored()
    phone.page.goto("/accounts/login/?next=/diary/data")
    phone.page.get_by_label("Email").fill(other.email)
    phone.page.get_by_label("Password").fill(PASSWORD)
    phone.tap("Sign in")
    phone.page.wait_for_url("**/diary/data")
    phone.offline()
    phone.page.goto("/diary/")
    phone.sees("no diary on this device")
    assert SECRET not in phone.disk()


@pytest.mark.slow
def test_an_outbox_that_0_1_0_left_is_locked_and_still_syncs(phone, new_phone):
    owner = new_phone()
    uid = owner.page.request.get("/api/v1/me").json()["patient"]["uid"]
    start = (datetime.now(UTC) - timedelta(hours=1)).isoformat(timespec="seconds")
    data = {"id": str(uuid4()), "start": start, "entered_at": start, "notes": SECRET}
    unsent = {"changed": list(data)[1:], "base": 0, "version": 5, "notBefore": 0, "stamped": {}}
    phone.page.evaluate(LEAVE_OUTBOX, [uid, {"kind": "attack", "data": data, "pending": unsent}])
    with phone.page.expect_response("**/sync"):
        phone.page.reload()
    assert SECRET not in phone.disk()
    phone.page.context.clear_cookies()
    owner.on(phone.page).synced()
    assert (notes(owner), notes(phone)) == ([SECRET], [])
