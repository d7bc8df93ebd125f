import gzip
from datetime import date, timedelta
from itertools import count
from uuid import UUID

from hypothesis import given, settings
from hypothesis import strategies as st

from diary.accounts import clinics
from diary.models import Patient
from diary.record import recounts
from diary.rules import changed_days, cursors
from tests.diary.accounts.helpers import make_patient
from tests.diary.api.helpers import Api, change

FIRST = date(2026, 5, 1)
references = count()


class Phone:
    """Keeps days as the app does."""

    def __init__(self, api):
        self.api, self.cursor, self.days = api, 0, []

    def refresh(self):
        reply = self.api.get(f"figures?cursor={self.cursor}")
        kept = [
            day
            for day in self.days
            if not any(span["first"] <= day["date"] <= span["last"] for span in reply["changed"])
        ]
        self.cursor = reply["cursor"]
        self.days = sorted(kept + reply["days"], key=lambda day: day["date"])
        return [day["date"] for day in reply["days"]]


def check_in(day, **answers):
    return change("check_in", str(day), date=str(day), headache=False, **answers)


def test_after_a_sync_only_the_changed_day_and_the_summary_are_fetched_in_3_kb(api, patient):
    api.sync(*(check_in(patient.today() - timedelta(ago)) for ago in range(1, 400)))
    phone = Phone(api)
    assert (len(phone.refresh()), phone.refresh()) == (399, [])
    api.sync(check_in(patient.today()))
    path = f"{api.root}figures?cursor={phone.cursor}"
    sent = api.client.get(path, HTTP_ACCEPT_ENCODING="gzip").content
    assert len(sent) < 3000 < len(gzip.decompress(sent))
    assert phone.refresh() == [str(patient.today())]
    assert api.get(f"figures?cursor={phone.cursor}")["summary"] == api.get("summary")


@settings(max_examples=12)
@given(
    st.lists(
        st.tuples(
            st.integers(1, 3), st.integers(0, 20), st.integers(0, 2), st.booleans(), st.booleans()
        ),
        min_size=4,
        max_size=10,
    )
)
def test_a_phone_that_fetches_now_and_then_has_every_day(clinic, monkeypatch, edits):
    monkeypatch.setattr(changed_days, "MOST_KEPT", 2)
    api = Api(make_patient(clinic, f"r{next(references)}"))
    phone = Phone(api)
    for version, (number, day, nights, deleted, fetches) in enumerate(edits, 1):
        start, end = (f"{FIRST + timedelta(n)}T09:00+02:00" for n in (day, day + nights))
        attack = change("attack", str(UUID(int=number)), start=start, end=end, deleted=deleted)
        api.sync(attack | {"version": version})
        if fetches or version == len(edits):
            phone.refresh()
            assert phone.days == api.get("days")


def test_a_new_migraine_rule_reaches_the_phone(api, patient):
    api.sync(check_in(FIRST), check_in(FIRST + timedelta(9)))
    phone = Phone(api)
    phone.refresh()
    clinics.change_settings(patient.clinic, None, migraine_rule="four_hours")
    recounts.recount_due()
    assert len(phone.refresh()) == 2


def test_after_a_restore_every_day_is_fetched_again(api, patient):
    api.sync(check_in(FIRST))
    phone = Phone(api)
    phone.refresh()
    Patient.objects.update(revision=cursors.new_epoch(patient.now()))
    assert phone.refresh() == [str(FIRST)]
