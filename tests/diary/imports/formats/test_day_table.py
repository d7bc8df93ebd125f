from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diary import spreadsheets
from diary.imports.errors import FileError
from diary.imports.reading import dates
from tests.files import read

CLEAN = "patient,date,headache,hours\n007,2025-01-13,yes,4.5\nZoë,2025-01-02,no,\n"


def answers(content, **options):
    return {
        (reference, str(day)): (row["headache"], row.get("hours"))
        for reference, diary in read(content, **options).diaries.items()
        for day, row in diary.days.items()
    }


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        (CLEAN + ",,,\n").replace("\n", ",seen\n"),
        "Diaries;;\n\n Patient ;DATE;Headache;Hours\n007;13.01.2025;Y;4,5\n;;;\nZoë;2.1.25;0\n",
        "sep=,\nID,Date,Headache,Hours\n007,1/13/2025 0:00,TRUE,4.5\nZoë,1/2/2025 0:00,FALSE,NA\n",
        'patient,date,headache,hours\n007,"January 13th, 2025",yes,"4,5"\nZoë,02-Jan-25,no,\n',
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content):
    assert answers(content) == {
        ("007", "2025-01-13"): (True, 4.5),
        ("Zoë", "2025-01-02"): (False, None),
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (b"PK\x03\x04\0\0\x08\0" * 9, "damaged"),
        (b"\0\1\2" * 9, "not a text file"),
        ("patient,date,headache\n", "no rows"),
        ("date,headache\n2025-01-01,no\n", "--patient"),
        ("id,time,headache\n1,0,no\n", "--last-day"),
        (CLEAN.replace("hours", "Headache"), "two columns"),
        (CLEAN.replace("yes", "maybe"), "Row 2, headache: “maybe” is not yes or no"),
        (CLEAN.replace("4.5", "25"), "Row 2, hours"),
        (CLEAN.replace("4.5", "4,5"), "Row 2 has 5 cells"),
        (CLEAN.replace("01-02", "02-30"), "Row 3, date"),
        (CLEAN.replace("2025-01-02", "2999-01-02"), "Row 3: .* future"),
        (CLEAN.replace("Zoë", ""), "Row 3: the patient is missing"),
        (CLEAN.replace("Zoë", '"Zoë'), "Row 3 cannot be read"),
        (CLEAN + "Zoë,2025", "row 4 has 2 cells"),
        (CLEAN + "007,2025-01-13,no,\n", "Rows 2 and 4 disagree"),
        ("id,date,headache\n1,03/04/2025,no\n", "Row 2: .* day or the month"),
        ("id,date,headache\n1,13/04/2025,no\n1,04/14/2025,no\n", "row 2 has .* row 3 has"),
    ],
)
def test_a_bad_file_names_the_cause(content, message):
    with pytest.raises(FileError, match=message):
        read(content)


def test_an_ambiguous_date_follows_the_option():
    content = "id,date,headache\n1.0,03/04/2025,no\n"
    assert list(answers(content, date_order="month-first")) == [("1", "2025-03-04")]


def test_day_numbers_end_on_the_last_day_for_each_patient():
    content = "id,time,headache,age\n1,-1,yes,30\n1,2,no,30\n2,40,no,50\n"
    diaries = read(content, last_day=date(2025, 3, 10)).diaries
    assert [list(diary.days) for diary in diaries.values()] == [
        [date(2025, 3, 7), date(2025, 3, 10)],
        [date(2025, 3, 10)],
    ]
    assert diaries["1"].details == {"treatment_started_on": date(2025, 3, 8), "birth_year": 1995}


@given(
    st.dates(date(2000, 1, 1), date(2068, 1, 1)),
    st.sampled_from(
        ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y", "%d %B %Y", "%b %d, %Y"]
    ),
)
def test_a_date_is_read_rightly_or_questioned(day, pattern):
    text = day.strftime(pattern)
    try:
        order = dates.find_order([(2, text)])
    except FileError:
        assert day.day <= 12 and pattern[1] in "dm"
    else:
        assert dates.parse_date(text, lambda: order) == day


@given(st.integers(0, len(CLEAN)), st.text(',;"\n\r\0 -.09eyé', max_size=4), st.integers(0, 9))
def test_a_damaged_file_never_crashes_the_reader(position, inserted, removed):
    with suppress(FileError):
        assert read(CLEAN[:position] + inserted + CLEAN[position + removed :]).diaries


@given(st.text("'=+-@a1 \t"))
def test_escaping_for_spreadsheets_is_safe_and_reversible(text):
    cell = spreadsheets.escape(text)
    assert not cell.startswith(tuple("=+-@\t"))
    assert spreadsheets.unescape(cell) == text


@pytest.mark.parametrize(
    ("cell", "drugs", "taken"),
    [
        ("No medication taken", [], False),
        ("Sumatriptan (not taken)", [], False),
        ("0x Sumatriptan, 10x Aspirin", ["Aspirin"], None),
        ("not sure", [], None),
        ("No-Spa", ["No-Spa"], None),
    ],
)
def test_only_a_plain_no_means_no_medicine(cell, drugs, taken):
    diary = read(f'id,date,headache,medication\na,2025-01-13,yes,"{cell}"\n').diaries["a"]
    assert [dose["drug"] for dose in diary.entries.values()] == drugs
    assert diary.days[date(2025, 1, 13)].get("acute_medication") is taken


@pytest.mark.parametrize("cell", ["no relief from imigran", "imigran didn't help"])
def test_a_sentence_about_a_medicine_must_be_mapped(cell):
    content = f"id,date,headache,medication\na,2025-01-13,yes,{cell}\n"
    with pytest.raises(FileError, match="may or may not say"):
        read(content)
    (dose,) = read(content, drugs={cell: "Sumatriptan"}).diaries["a"].entries.values()
    assert dose["drug"] == "Sumatriptan"


def test_no_migraine_is_headache_free_only_with_no_pain():
    found = read("id,date,migraine,pain\na,2025-01-13,no,\na,2025-01-14,no,0\na,2025-01-15,no,3\n")
    assert [day.get("headache") for day in found.diaries["a"].days.values()] == [None, False, True]
    assert "another headache stays unknown: 1." in found.notes[0]


def test_headings_with_a_date_layout_and_hours_as_a_time():
    assert answers("id,Date (DD/MM/YYYY),headache,hours\na,13/01/2025,yes,04:30:00\n") == {
        ("a", "2025-01-13"): (True, 4.5)
    }


@pytest.mark.parametrize("heading", ["Hospital No", "Initials", "Patient number"])
def test_a_column_that_may_tell_people_apart_is_asked_about(heading):
    with pytest.raises(FileError, match="which patient each row is about"):
        read(f"{heading},date,headache\n12,2025-01-13,yes\n45,2025-01-14,no\n", patient="me")
