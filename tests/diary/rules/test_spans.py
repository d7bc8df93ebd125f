from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diary.rules.spans import dates, hours_by_date

instants = st.integers(0, 2 * 365 * 24 * 60).map(
    lambda minutes: datetime(2025, 1, 1, tzinfo=UTC) + timedelta(minutes=minutes)
)
offsets = st.integers(-48, 56).map(lambda quarters: timezone(timedelta(minutes=15 * quarters)))


@pytest.mark.parametrize(
    ("start", "end", "hours"),
    [
        pytest.param("03-01T22:00+01", "03-02T03:00+01", {1: 2, 2: 3}, id="midnight"),
        pytest.param("03-01T22:00+01", "03-02T00:00+01", {1: 2}, id="ends at midnight"),
        pytest.param("03-01T00:00+01", "03-01T00:00+01", {1: 0}, id="no length"),
        pytest.param("03-28T22:00+01", "03-30T00:30+02", {28: 2, 29: 23, 30: 0.5}, id="spring"),
        pytest.param("10-24T22:00+02", "10-25T23:30+01", {24: 3, 25: 23.5}, id="autumn"),
        pytest.param("03-01T23:00-08", "03-03T08:00+11", {1: 6, 3: 8}, id="date line, west"),
        pytest.param("03-02T00:30+09", "03-01T17:30-08", {2: 10}, id="date line, east"),
    ],
)
def test_hours_fall_on_local_dates(start, end, hours):
    found = hours_by_date(*(datetime.fromisoformat(f"2026-{text}") for text in (start, end)))
    assert {day.day: value for day, value in found.items()} == hours


@given(instants, st.integers(0, 6 * 24 * 60), offsets, offsets)
def test_hours_add_up_and_stay_between_the_local_dates(instant, minutes, here, there):
    start, end = instant.astimezone(here), (instant + timedelta(minutes=minutes)).astimezone(there)
    hours = hours_by_date(start, end)
    assert sum(hours.values()) == pytest.approx(minutes / 60)
    assert min(hours.values()) >= 0
    assert min(hours) == start.date()
    assert dates(start, end) == list(hours)
    assert max(hours) <= max(start.date(), end.date())
