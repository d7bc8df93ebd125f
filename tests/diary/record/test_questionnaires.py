from diary.accounts import clinics
from tests.diary.record.helpers import hit6


def test_hit6_says_which_wording_and_is_not_compared_across_two(api, clinic):
    first = api.add("questionnaires", **hit6("2026-03-01", [11] * 6))
    assert (first["score"], first["band"]) == (66, "Severe impact")
    assert "own prompts" in first["wording_note"]
    api.add("questionnaires", **hit6("2026-04-01", [10] * 6))

    text = {"introduction": "", "prompts": list("abcdef"), "options": list("vwxyz"), "notice": ""}
    clinics.set_wording(clinic, None, "hit6", text)
    form = api.get("setup")["questionnaires"][0]
    assert [item["prompt"] for item in form["items"]] == list("abcdef")
    api.add("questionnaires", **hit6("2026-05-01", [6] * 6, form["wording"]))
    clinics.set_wording(clinic, None, "hit6", text | {"notice": "©"})
    assert api.get("setup")["questionnaires"][0]["wording"] == form["wording"]
    api.add("questionnaires", **hit6("2026-06-01", [6] * 5 + [8], form["wording"]))

    history = api.get("summary")["questionnaires"]["hit6"]
    changes = [(score["change"], score["meaningful"]) for score in history["scores"]]
    assert changes == [(None, None), (-6, True), (None, None), (2, False)]
    assert history["due_on"] == "2026-06-29"


def test_the_clinic_sets_the_schedule(api, clinic):
    clinics.change_settings(clinic, None, questionnaire_intervals={"hit6": 90, "midas": 0})
    api.add("questionnaires", **hit6("2026-06-01", [6] * 6))
    due = {key: value["due_on"] for key, value in api.get("summary")["questionnaires"].items()}
    assert (due["hit6"], due["midas"]) == ("2026-08-30", None)
