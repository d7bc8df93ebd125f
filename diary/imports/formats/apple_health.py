"""Apple Health's export.xml, streamed. Only headaches and periods are read."""

import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from itertools import chain
from typing import IO
from xml.parsers import expat

from diary.imports.contents import Contents, Diary
from diary.imports.errors import FileError, TooLargeError
from diary.imports.reading import archives, cells, xml_stream
from diary.imports.reading.row import reporting
from diary.rules import spans
from diary.rules.limits import LONGEST_ATTACK

MAX_BYTES = 4_000_000_000
MAX_RECORDS = 100_000
MAX_PROLOG = 2**20
HEADACHE = "HKCategoryTypeIdentifierHeadache"
PERIOD = "HKCategoryTypeIdentifierMenstrualFlow"
PAIN = {word: cells.pain(word) for word in ("Mild", "Moderate", "Severe")} | {"Unspecified": None}


def read_zip(archive: zipfile.ZipFile, contents: Contents) -> None:
    # Its name follows the phone's language. The `_cda` file beside it repeats a part of it.
    members = [
        member
        for member in archive.infolist()
        if re.fullmatch(r"([^/]*/)?[^./][^/]*(?<!_cda)\.xml", member.filename, re.IGNORECASE)
    ]
    if len(members) != 1:
        raise FileError(
            "This zip or document is neither an Apple Health export nor an XLSX workbook."
        )
    archives.check(members, MAX_BYTES)
    with archive.open(members[0]) as file:
        read(file, members[0].file_size, contents)


def read(file: IO[bytes], size: int, contents: Contents) -> None:
    if size > MAX_BYTES:
        raise TooLargeError(f"The file is over the limit of {MAX_BYTES // 10**6:,} MB.")
    records = _records(file, size, contents)
    contents.layout = "Apple Health"
    diary = contents.diaries[""]
    for count, (line, record) in enumerate(records, 1):
        if count > MAX_RECORDS:
            raise TooLargeError(f"The export has over {MAX_RECORDS:,} headaches and periods.")
        with reporting(line, contents.bad_row, "Line"):
            _add(diary, record)
    if not (diary.days or diary.entries or contents.bad_rows):
        raise FileError("This Apple Health export holds no headaches and no periods.")
    if any(attack["intensity"] for attack in diary.entries.values()):
        contents.notes.append("Mild, moderate and severe are stored as a pain of 2, 5 and 8.")


def _records(
    file: IO[bytes], size: int, contents: Contents
) -> Iterator[tuple[int, dict[str, str]]]:
    stream = xml_stream.XmlStream()
    parser, depth = stream.parser, 0
    found: list[tuple[int, dict[str, str]]] = []

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > xml_stream.MAX_DEPTH:
            raise xml_stream.too_deep()
        if attributes.get("type") in (HEADACHE, PERIOD) and name == "Record":
            found.append((parser.CurrentLineNumber, attributes))

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1

    parser.StartElementHandler, parser.EndElementHandler = start, end
    first = _without_prolog(file.read(MAX_PROLOG))
    try:
        for parsed in stream.parse(chain([first], iter(partial(file.read, xml_stream.CHUNK), b""))):
            yield from found
            found.clear()
            contents.on_progress(parsed / size)
    except expat.ExpatError as error:
        raise FileError(f"The export is damaged or cut off: {error}.") from error


def _without_prolog(start: bytes) -> bytes:
    """Blanks out the DTD, since some iOS versions write a broken one."""
    prolog, root, rest = start.partition(b"<HealthData")
    if b"<!ENTITY" in prolog:
        raise FileError("The XML defines entities, which an Apple Health export never does.")
    if not root:
        raise FileError("This XML is not an Apple Health export. Choose export.xml, or its zip.")
    return b"\n" * prolog.count(b"\n") + root + rest


def _add(diary: Diary, record: dict[str, str]) -> None:
    start, end = (_moment(record.get(name, "")) for name in ("startDate", "endDate"))
    value = record.get("value", "")
    severity = value.rpartition("Severity")[2]
    if record["type"] == HEADACHE and severity in PAIN:
        # A watch and a phone can each record the same headache.
        diary.add_attack({"start": start, "end": end, "intensity": PAIN[severity]}, keep_worse=True)
        return
    if record["type"] == HEADACHE and severity != "NotPresent":
        raise ValueError(f"“{value[:60]}” is not a severity")
    if not timedelta() <= end - start <= LONGEST_ATTACK:
        raise ValueError("the end is before the start, or over a year after it")
    for day in spans.dates(start, end):
        if record["type"] == PERIOD:
            diary.answer(day, bleeding=not value.endswith("None"))
        else:
            diary.answer(day, headache=False)


def _moment(text: str) -> datetime:
    try:
        return datetime.strptime(text, "%Y-%m-%d %H:%M:%S %z")
    except ValueError:
        raise ValueError(f"“{text[:40]}” is not a time such as 2026-03-31 18:30:00 +0100") from None
