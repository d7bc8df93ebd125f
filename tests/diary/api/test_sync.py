from itertools import count
from uuid import UUID

from hypothesis import given, settings
from hypothesis import strategies as st

from diary.models import Attack
from tests.diary.accounts.helpers import make_patient
from tests.diary.api.helpers import Api, change

START = "2026-06-01T09:00:00+02:00"
ID = str(UUID(int=1))


def test_one_bad_item_does_not_block_the_rest(api):
    reply = api.sync(
        change("attack", start=START, intensity=99),
        None,
        "text",
        {"kind": "nap", "data": {}},
        {"kind": "attack", "data": {"start": START}},
        change("check_in", "2026-06-02", date="2026-06-02", headache=False),
    )
    assert [result["status"] for result in reply["results"]] == ["rejected"] * 5 + ["saved"]
    assert list(reply["results"][0]["errors"]) == ["intensity"]
    assert api.days() == {"2026-06-02": False}


def test_retries_make_one_row_and_never_undo_a_deletion(api):
    started = change("attack", ID, start=START)
    statuses = [api.sync(started)["results"][0]["status"] for _ in range(21)]
    assert statuses == ["saved"] + ["unchanged"] * 20
    api.sync(change("attack", ID, base=1, start=START, deleted=True))
    api.sync(started)
    assert (Attack.objects.count(), api.get("attacks")) == (1, [])


def test_two_devices_keep_each_others_fields_and_see_a_clash(api):
    api.sync(change("attack", ID, start=START))
    api.sync(change("attack", ID, 1, start=START, nausea=True, intensity=3) | {"version": 20})
    (result,) = api.sync(
        change("attack", ID, 1, start=START, nausea=None, side="left", intensity=8)
        | {"version": 10, "changed": ["side", "intensity"]}
    )["results"]
    assert [result["data"][name] for name in ("nausea", "side", "intensity")] == [True, "left", 3]
    assert result["conflicts"] == {"intensity": 8}


def test_the_cursor_brings_only_news_including_deletions(api):
    cursor = api.sync(change("attack", ID, start=START), change("dose", at=START, drug="x"))[
        "cursor"
    ]
    assert api.sync(cursor=cursor)["entries"] == []
    api.send("delete", f"attacks/{ID}")
    (entry,) = api.sync(cursor=cursor)["entries"]
    assert (entry["data"]["id"], entry["data"]["deleted"]) == (ID, True)
    ahead = api.sync(cursor=99)
    assert (ahead["reset"], len(ahead["entries"])) == (True, 2)


def test_two_patients_may_use_the_same_id(api, clinic):
    api.sync(change("attack", ID, start=START, intensity=1))
    Api(make_patient(clinic, "p2")).sync(change("attack", ID, base=5, start=START, intensity=9))
    assert api.get("attacks")[0]["intensity"] == 1


def test_a_wrong_clock_stores_nothing_and_is_told_the_time(api):
    batch = {"device_time": "2026-06-14T12:00:00Z", "changes": [change("attack", start=START)]}
    response = api.send("post", "sync", batch)
    assert response.status_code == 409
    assert response.json()["server_time"].startswith("2026-06-15T12:00")
    assert api.days() == {}


def test_an_unknown_time_zone_does_not_block_entries(api):
    reply = api.sync(change("attack", start=START), timezone="Etc/Unknown")
    assert reply["results"][0]["status"] == "saved"


def test_an_oversized_batch_is_refused(api):
    assert list(api.send("post", "sync", {"changes": [{}] * 501}).json()) == ["changes"]


def moments(*days):
    return st.builds(
        "2026-06-{:02}T{:02}:00:00{}".format,
        st.sampled_from(days),
        st.sampled_from([0, 1, 23]),
        st.sampled_from(["+01:00", "+02:00"]),
    )


# The entries that both devices edit: how each starts, and what can change.
SHARED = {
    ("attack", ID): (
        {"start": START},
        {
            "start": moments(1, 2),
            "end": moments(4, 5),
            "intensity": st.integers(0, 10),
            "deleted": st.booleans(),
        },
    ),
    ("dose", ID): (
        {"at": START, "drug": "Zomig"},
        {
            "at": moments(1, 3),
            "drug": st.sampled_from(["Aspirin", "Zomig"]),
            "deleted": st.booleans(),
        },
    ),
    ("check_in", "2026-06-03"): (
        {"date": "2026-06-03"},
        {"headache": st.booleans(), "stress": st.integers(0, 10), "deleted": st.booleans()},
    ),
}


@st.composite
def device_batches(draw):
    """A device's edits, each built on its own last one. Versions are small, so that they tie."""
    held, batches = {}, []
    for _ in range(draw(st.integers(1, 3))):
        batches.append([])
        for kind, id in draw(st.lists(st.sampled_from(list(SHARED)), min_size=1, max_size=3)):
            first, fields = SHARED[kind, id]
            base, data = held.get((kind, id), (0, {}))
            edit = ({} if data else first) | draw(st.fixed_dictionaries({}, optional=fields))
            held[kind, id] = version, data = base + draw(st.integers(1, 2)), data | edit
            batches[-1].append(
                change(kind, id, base, **data) | {"version": version, "changed": list(edit)}
            )
    return batches


references = count()


@settings(max_examples=30)
@given(device_batches(), device_batches(), st.data())
def test_any_order_and_any_replays_reach_the_same_record(clinic, phone, tablet, data):
    in_order = phone + tablet
    replays = data.draw(st.lists(st.sampled_from(in_order), max_size=3))
    shuffled = [
        data.draw(st.permutations(batch))
        for batch in data.draw(st.permutations(in_order + replays))
    ]

    def record(batches):
        api = Api(make_patient(clinic, f"p{next(references)}"))
        for batch in batches:
            assert "rejected" not in {result["status"] for result in api.sync(*batch)["results"]}
        return api.sync()["entries"], api.get("days")

    assert record(shuffled) == record(in_order)


def test_edits_that_merge_into_an_end_before_the_start_block_nothing(api):
    late = "2026-06-01T15:00:00+02:00"
    api.sync(change("attack", ID, start=START))
    api.sync(change("attack", ID, 1, start=late))
    api.sync(
        change("attack", ID, 1, start=START, end="2026-06-01T10:00:00+02:00") | {"changed": ["end"]}
    )
    api.patch(f"attacks/{ID}", intensity=7, side="left", nausea=True, aura=[])
    assert (api.days("hours"), api.days("migraine")) == ({"2026-06-01": None},) * 2


def test_a_phone_that_missed_a_check_ins_deletion_can_still_answer_that_day(api):
    day = "2026-06-14"
    api.add("check-ins", date=day, headache=True, migraine=True, intensity=8, notes="Not theirs")
    assert api.send("delete", f"check-ins/{day}").status_code == 204
    (deleted,) = (entry["data"] for entry in api.sync()["entries"])
    assert (deleted["deleted"], deleted["migraine"], deleted["notes"]) == (True, None, "")

    later = {"version": deleted["version"] + 1}
    api.sync(change("check_in", day, date=day, headache=False) | later)
    assert (api.days(), api.get(f"check-ins/{day}")["intensity"]) == ({day: False}, None)
    assert api.send("patch", f"check-ins/{day}", {"version": "1"}).status_code == 400
