"""Measures each part of a workbook before openpyxl reads it.

openpyxl streams rows and shared strings, but builds each one whole, and keeps everything else.
An element of four bytes then takes hundreds.
"""

import zipfile
from contextlib import suppress
from functools import partial
from typing import IO, Any
from xml.parsers import expat

from diary.imports.errors import FileError, TooLargeError
from diary.imports.reading import xml_stream

MAX_RATIO = 200  # Of unpacked to packed. Real workbooks stay under 50, and padding reaches 1,000.
ANY_RATIO_BYTES = 1_000_000
MAX_STREAMED = 4_000_000  # Rows and shared strings.
MAX_IN_ROW = 70_000  # Elements. A row of Excel's has up to 16,384 cells, of up to four each.
MAX_KEPT = 250_000  # Elements outside rows and strings. Excel stops at 65,490 styles.
MAX_KEPT_BYTES = 30_000_000
STREAMED = ("row", "si")
EXPANDS = f"unpacks to over {MAX_RATIO} times its size"
DAMAGED = "The workbook is damaged. Save it again."


class MeasuredArchive(zipfile.ZipFile):
    """A workbook's zip. Only parts that are opened count, so a pivot table's cache does not."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self._measured: set[str] = set()
        self._streamed = self._kept = self._kept_bytes = 0
        # A sheet is opened for its size and for its rows. More means that sheets share a part.
        self._bytes_left = 2 * sum(member.file_size for member in self.infolist())

    def read(self, name: Any, pwd: bytes | None = None) -> bytes:
        """Returns a part that will be parsed whole, such as the styles."""
        self._admit(name, streamed=())
        with super().open(name) as part:
            return part.read()

    def open(self, name: Any, *arguments: Any, **options: Any) -> IO[bytes]:
        """Opens a part that will be streamed: a sheet, or the shared strings."""
        self._admit(name, streamed=STREAMED)
        return super().open(name, *arguments, **options)

    def _admit(self, name: str, *, streamed: tuple[str, ...]) -> None:
        member = self.getinfo(name)
        if member.file_size > ANY_RATIO_BYTES + MAX_RATIO * member.compress_size:
            raise refusal(EXPANDS)
        self._bytes_left -= member.file_size
        if self._bytes_left < 0:
            raise FileError(DAMAGED)
        if not streamed or name not in self._measured:
            self._measured.add(name)
            # openpyxl stops at the same fault, unless the part is a picture.
            with super().open(member) as part, suppress(expat.ExpatError):
                self._measure(part, streamed)

    def _measure(self, part: IO[bytes], streamed: tuple[str, ...]) -> None:
        stream = xml_stream.XmlStream()
        parser = stream.parser
        depth = row_depth = in_row = row_start = streamed_bytes = 0

        def start(name: str, attributes: list[str]) -> None:
            nonlocal depth, row_depth, in_row, row_start
            depth += 1
            if depth > xml_stream.MAX_DEPTH:
                raise xml_stream.too_deep()
            if row_depth:
                in_row += 1
                if in_row > MAX_IN_ROW:
                    raise refusal("has a row or text of more parts than a spreadsheet can hold")
            elif name.rpartition(":")[2] in streamed:
                row_depth, in_row, row_start = depth, 0, parser.CurrentByteIndex
                self._streamed += 1
            else:
                self._kept += 1

        def end(name: str) -> None:
            nonlocal depth, row_depth, streamed_bytes
            if depth == row_depth:
                row_depth = 0
                streamed_bytes += parser.CurrentByteIndex - row_start + len(f"</{name}>")
            depth -= 1

        parser.ordered_attributes = True  # Quicker than a dictionary.
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.StartDoctypeDeclHandler = _refuse_doctype
        kept_earlier = self._kept_bytes
        for parsed in stream.parse(iter(partial(part.read, xml_stream.CHUNK), b"")):
            self._kept_bytes = kept_earlier + parsed - streamed_bytes
            if self._kept > MAX_KEPT or self._kept_bytes > MAX_KEPT_BYTES:
                raise refusal("has too many styles, or too much else beside its cells")
            if self._streamed > MAX_STREAMED:
                raise refusal(f"has over {MAX_STREAMED:,} rows and texts")


def _refuse_doctype(*_: object) -> None:
    raise FileError(DAMAGED)


def refusal(problem: str) -> TooLargeError:
    return TooLargeError(
        f"The workbook {problem}. Copy the table into a new workbook, or save it as CSV."
    )
