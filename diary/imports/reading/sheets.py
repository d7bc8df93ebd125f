"""A text file or a workbook, as the CSV text of each sheet."""

import csv
import io
import os
import re
import unicodedata
import warnings
from datetime import datetime, time, timedelta
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import ParseError

import charset_normalizer

from diary.imports.errors import FileError, TooLargeError
from diary.imports.reading import archives, workbook_parts
from diary.imports.reading.text import storable

MAX_BYTES = 200_000_000
MAX_WORKBOOK_BYTES = 500_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 1000
MAX_SHEETS = 500
ESCAPED = re.compile(r"_x(00[0-7][0-9A-F])_")  # How a workbook writes a control character.
OTHER_KINDS = {
    b"%PDF": "This is a PDF. Export the diary as CSV instead.",
    b"\xd0\xcf\x11\xe0": "This is an old or password-protected Office file. Save it as XLSX or CSV.",
    b"\x89PNG": "This is a picture, not a table.",
    b"\xff\xd8\xff": "This is a picture, not a table.",
}


class Sheet(NamedTuple):
    text: str
    name: str = ""  # Only in a workbook.
    is_guessed: bool = False  # Not Unicode, so its accents may be of another alphabet.


def read(file: IO[bytes]) -> list[Sheet]:
    if not file.seekable():  # A pipe.
        file = io.BytesIO(whole(file))
    sheets = _workbook(file) if archives.is_archive(file) else [_text(whole(file))]
    check_rows(sum(max(map(sheet.text.count, "\r\n")) for sheet in sheets))
    return [sheet._replace(text=unicodedata.normalize("NFC", sheet.text)) for sheet in sheets]


def whole(file: IO[bytes]) -> bytes:
    data = io.BytesIO()
    while piece := file.read(2**20):  # Asking for the limit at once would reserve that much.
        data.write(piece)
        check_size(data.tell())
    return data.getvalue()


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TooLargeError(f"The file is over the limit of {MAX_BYTES // 10**6} MB.")


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise TooLargeError(f"The file is over the limit of {MAX_ROWS:,} rows.")


def _text(data: bytes) -> Sheet:
    if not data.strip():
        raise FileError("The file is empty.")
    for start, message in OTHER_KINDS.items():
        if data.startswith(start):
            raise FileError(message)
    encodings = ["utf_8", "utf_16", "cp1252"]
    readings = charset_normalizer.from_bytes(data, cp_isolation=encodings, threshold=1)
    # The library may judge a few Chinese letters to be less likely than mojibake.
    text = min(readings, key=lambda text: "utf_8" not in text.could_be_from_charset, default=None)
    if text is None or "\0" in str(text):
        raise FileError("This is not a text file. Save it as CSV.")
    return Sheet(str(text), is_guessed=text.encoding == "cp1252" and not data.isascii())


def _workbook(file: IO[bytes]) -> list[Sheet]:
    # `MeasuredArchive` refuses entities, so openpyxl can use the quicker of its two parsers.
    os.environ.setdefault("OPENPYXL_DEFUSEDXML", "False")
    # It loads NumPy, so only the worker and commands read workbooks.
    from openpyxl.reader.excel import ExcelReader

    with archives.opened(file) as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About styles and other things that are not read.
        if not archives.is_workbook(archive):
            raise FileError("This zip or document is not an XLSX workbook. Save it as XLSX or CSV.")
        archives.check(archive.infolist(), MAX_WORKBOOK_BYTES)
        try:
            reader = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
            reader.archive = workbook_parts.MeasuredArchive(file)
            reader.read()
            return _as_csv(reader.wb.worksheets, packed_bytes=file.seek(0, io.SEEK_END))
        except (ParseError, LookupError, OSError, TypeError, ValueError) as error:
            raise FileError(workbook_parts.DAMAGED) from error


def _as_csv(worksheets: list[Any], *, packed_bytes: int) -> list[Sheet]:
    if len(worksheets) > MAX_SHEETS:
        raise TooLargeError(f"The workbook has over {MAX_SHEETS} sheets.")
    # A long shared string can be named in every cell.
    room = 10 * workbook_parts.ANY_RATIO_BYTES + workbook_parts.MAX_RATIO * packed_bytes
    sheets, size, rows = [], 0, 0
    for sheet in worksheets:
        sheet.reset_dimensions()  # Some programs state them wrongly, which would hide rows.
        text = io.StringIO()
        writer = csv.writer(text)
        for row in sheet.iter_rows():
            cells = [_shown(cell) for cell in row[:MAX_COLUMNS]]
            size, rows = size + sum(map(len, cells)) + len(cells), rows + 1
            check_size(size)
            check_rows(rows)
            if size > room:
                raise workbook_parts.refusal(workbook_parts.EXPANDS)
            writer.writerow(cells)
        sheets.append(Sheet(text.getvalue(), sheet.title))
    return sheets


def _shown(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case str() if "_x" in value:
            return ESCAPED.sub(lambda code: storable(chr(int(code[1], 16))), value)
        case str():
            return value
        case bool():
            return "yes" if value else "no"
        case int() if not cell.number_format.strip("0"):  # As in a reference shown as 007.
            return str(value).zfill(len(cell.number_format))
        case float() if re.search(r"\.\d{3}$", str(value)):
            return f"{value}0"  # So that it cannot be taken for thousands.
        case datetime() if value.time() == time() and "h" not in cell.number_format.lower():
            return value.date().isoformat()
        case timedelta():
            return "{}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    return str(value)
