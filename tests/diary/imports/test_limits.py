"""Padded and nested files, and characters that no database holds."""

import io
import json
import zipfile

import pytest

from diary.imports.errors import FileError
from diary.imports.reading import json_stream
from tests import files

PADDED = files.padded(times=1)
DAY = {"patient": "a", "kind": "check_in", "id": "2026-06-01", "date": "2026-06-01"}


@pytest.mark.parametrize("name", PADDED)
def test_a_padded_or_nested_file_is_refused_by_its_cause(name):
    make, message = PADDED[name]
    with pytest.raises(FileError, match=message):
        files.read(make(), patient="me")


@pytest.mark.parametrize("part", ["sheet", "strings", "styles", "workbook"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_no_part_of_a_workbook_may_define_entities(part, encoding):
    archive = zipfile.ZipFile(io.BytesIO(files.raw_workbook()))
    members = {name: archive.read(name) for name in archive.namelist()}
    text = '<!DOCTYPE a [<!ENTITY a "b">]>' + members[f"xl/{part}.xml"].decode()
    with pytest.raises(FileError, match="damaged"):
        files.read(files.zipped(members | {f"xl/{part}.xml": text.encode(encoding)}), patient="me")


def test_a_workbook_that_is_formatted_to_its_last_column_is_read():
    formatted = "<row>" + '<c s="0"/>' * 16_384 + "</row>"
    content = files.raw_workbook(formatted, styles="<xf/>" * 2000)
    assert len(files.read(content, patient="me").diaries["me"].days) == 1


@pytest.mark.parametrize("layout", [{}, {"indent": 4}, {"sort_keys": True, "ensure_ascii": False}])
def test_json_is_read_alike_wherever_its_pieces_end(monkeypatch, layout):
    dates = [f"2026-05-{day:02}" for day in range(1, 29)]
    rows = [DAY | {"id": day, "date": day, "notes": 'é🙂"]}\\u0000' * 3} for day in dates]
    content = "\ufeff" + json.dumps(json.loads(files.record(*rows)), **layout)
    for size in (300, 301, 302, 10**6):
        monkeypatch.setattr(json_stream, "MAX_VALUE", size)
        days = files.read(content).diaries["a"].days
        assert [day["notes"] for day in days.values()] == [row["notes"] for row in rows]


@pytest.mark.parametrize("ending", ["", "]", "]}}", ",]}", '], "rows": []}'])
def test_json_that_ends_wrongly_is_refused(ending):
    with pytest.raises(FileError, match=r"damaged or cut off|not a record"):
        files.read(files.record(DAY).removesuffix("]}") + ending)


def test_a_nul_in_a_workbook_becomes_the_replacement_character():
    content = files.raw_workbook(files.row("2026-06-02", "yes", "a_x0000_b_x000A_c_xD800_"))
    *_, day = files.read(content, patient="me").diaries["me"].days.values()
    assert day["notes"] == "a\ufffdb\nc_xD800_"


@pytest.mark.parametrize(
    "content",
    [
        files.record(DAY | {"notes": "a\0"}),
        files.record(DAY | {"notes": "a\ud800"}),
        files.record(DAY | {"kind": "a\0"}),
        files.record(DAY | {"a\0": 1}),
        'patient,kind,id,date,answers\na,intake,1,2026-06-01,"{""\\u0000"": 1}"\n',
        "date,headache,notes\n2026-06-01,yes,a\0\n",
        "date,headache,notes\n2026-06-01,yes,a\ud800\n".encode("utf-16", "surrogatepass"),
        files.APPLE.replace("SeverityModerate", "&#0;"),
        files.APPLE.replace("SeverityModerate", "&#xD800;"),
    ],
    ids=range(9),
)
def test_other_formats_refuse_what_cannot_be_stored_and_do_not_quote_it(content):
    with pytest.raises(FileError) as refusal:
        files.read(content, patient="me")
    assert b"\0" not in str(refusal.value).encode()
