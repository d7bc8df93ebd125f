from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from hypothesis import given
from hypothesis import strategies as st

from diary.rules.reminders import next_reminder

zones = st.sampled_from(
    [
        "Europe/London",
        "America/Santiago",
        "Australia/Lord_Howe",
        "Pacific/Kiritimati",
        "Asia/Kathmandu",
    ]
).map(ZoneInfo)


@given(zones, st.sampled_from([time(0, 30), time(1, 30), time(2, 15), time(20)]))
def test_a_year_of_reminders_is_one_a_day_at_the_same_local_time(zone, at):
    moment, sent_on, local = datetime(2026, 1, 1, tzinfo=UTC), None, []
    for _ in range(365):
        moment = next_reminder(moment, at, zone, sent_on)
        local.append(moment.astimezone(zone))
        sent_on = local[-1].date()
    assert {later.date() - earlier.date() for earlier, later in pairwise(local)} == {timedelta(1)}
    assert sum(moment.time() != at for moment in local) <= 1  # The time that spring skips.


def test_flying_west_does_not_repeat_a_reminder():
    landed = datetime(2026, 6, 15, 23, tzinfo=UTC)
    due = next_reminder(landed, time(20), ZoneInfo("America/New_York"), date(2026, 6, 15))
    assert due == datetime(2026, 6, 17, 0, tzinfo=UTC)
