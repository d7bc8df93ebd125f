"""Reads a table as people save it: any common separator, with title rows and empty rows."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import IO, NamedTuple

from diary.imports.errors import FileError, TooLargeError
from diary.imports.reading import sheets

Synonyms = Mapping[str, Sequence[str]]  # For each column, the headings it may have, best first.
Cells = dict[str, str]

MAX_TITLE_ROWS = 50
MAX_ROW_LENGTH = 1_000_000  # Characters. The parser holds a whole row, at 8 bytes or more a cell.
SEPARATORS = ",;\t|"
LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")


class Header(NamedTuple):
    score: tuple[int, int]
    sheet: sheets.Sheet
    row: int
    separator: str
    headings: list[str]


class Table:
    """A file's table, whose rows are read by column name.

    The header is the row with the most known headings, among those with the `needs` column.
    `marker` matches a header that may come after another table. `chosen` gives headings whose
    column the user has named, or has left out with "".
    """

    def __init__(
        self,
        file: IO[bytes],
        synonyms: Synonyms,
        needs: str = "",
        *,
        every_column: bool = False,
        marker: re.Pattern[str] | None = None,
        chosen: Mapping[str, str] | None = None,
    ) -> None:
        self.chosen = {plain_heading(name): column for name, column in (chosen or {}).items()}
        known = {name for names in synonyms.values() for name in names} | self.chosen.keys()
        needed = synonyms[needs] if needs else ()
        self._header = _find_header(sheets.read(file), known, needed, marker)
        self.headings = [heading.strip() for heading in self._header.headings]
        self.keys = [plain_heading(heading) for heading in self.headings]
        if any(self.keys[sheets.MAX_COLUMNS :]):
            raise TooLargeError(f"The table has over {sheets.MAX_COLUMNS:,} columns.")
        self.on_progress: Callable[[float], None] = lambda share: None
        self.respelt: dict[int, Mapping[str, str]] = {}  # By place: what some words mean there.
        if missing := self.chosen.keys() - set(self.keys):
            raise FileError(f"No column is headed “{min(missing)}”.")
        self.use({key: (key,) for key in self.keys if key} if every_column else synonyms)
        self._last_needed = self.columns[needs] if needs else 0

    def use(self, synonyms: Synonyms) -> None:
        """Sets `columns`: the place of each column, by the user's choice or else its heading."""
        self.columns: dict[str, int] = {}
        for column, names in synonyms.items():
            mine = [key for key, chosen in self.chosen.items() if chosen == column]
            if len(mine) > 1:
                raise FileError(f"Both “{mine[0]}” and “{mine[1]}” are mapped to {column}.")
            usual = (name for name in names if name in self.keys and name not in self.chosen)
            if name := next(iter(mine or usual), None):
                if self.keys.count(name) > 1:
                    raise FileError(f"Row {self._header.row}: two columns are headed “{name}”.")
                self.columns[column] = self.keys.index(name)

    @property
    def notes(self) -> list[str]:
        used = set(self.columns.values())
        ignored = [
            self.headings[place] for place, key in enumerate(self.keys) if key and place not in used
        ]
        guessed = "Read as Windows-1252. If accented letters look wrong, save it as UTF-8 CSV."
        unread = [f"Columns not read: {', '.join(ignored)}."] if ignored else []
        return [*unread, guessed] if self._header.sheet.is_guessed else unread

    def examples(self, rows: int = 200) -> dict[int, set[str]]:
        """Returns the first values under each heading that has any, by its place."""
        first = [cells for _, cells in islice(self._rows(lambda problem: None), rows)]
        found = {
            place: {cells[place] for cells in first} - {""}
            for place, key in enumerate(self.keys)
            if key
        }
        return {place: values for place, values in found.items() if values}

    def heading(self, column: str) -> str:
        return self.headings[self.columns[column]]

    def problem(self, row: int, column: str, text: str, what: object) -> str:
        return f"Row {row}, {self.heading(column)}: “{text[:40]}” {what}."

    def __iter__(self) -> Iterator[tuple[int, Cells]]:
        return self.rows(_refuse)

    def rows(self, on_problem: Callable[[str], None]) -> Iterator[tuple[int, Cells]]:
        """Yields each row's line number in the file, and its cells by column."""
        for row, cells in self._rows(on_problem):
            for place, meanings in self.respelt.items():
                cells[place] = meanings.get(cells[place].casefold(), cells[place])
            yield row, {column: cells[place] for column, place in self.columns.items()}

    def filled_rows(self, on_problem: Callable[[str], None]) -> Iterator[tuple[int, Cells]]:
        """Yields the rows that have text in any column that is read."""
        return (row for row in self.rows(on_problem) if any(row[1].values()))

    def _rows(self, on_problem: Callable[[str], None]) -> Iterator[tuple[int, list[str]]]:
        _, sheet, header_row, separator, _ = self._header
        row, width = header_row + 1, len(self.headings)
        place = row_start = 0

        def lines() -> Iterator[str]:
            nonlocal place, row_start
            for line in islice(LINE.finditer(sheet.text), header_row, None):
                place, row_start = line.end(), row_start or line.start()
                if place - row_start > MAX_ROW_LENGTH:
                    raise TooLargeError(f"Row {row} is over {MAX_ROW_LENGTH:,} characters long.")
                yield line[0]

        reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
        named = max(column for column, key in enumerate(self.keys) if key) + 1
        cut_at = None if sheet.text.endswith(("\n", "\r")) else len(sheet.text)
        try:
            for count, raw in enumerate(reader, 1):
                cells = [cell.strip() for cell in raw]
                if not any(cells) or cells == self.headings:  # Printed sheets repeat the header.
                    pass
                elif len(cells) < named and place == cut_at:
                    raise FileError(f"The file is cut off: row {row} has {len(cells)} cells.")
                elif any(cells[width:]) or (len(cells) <= self._last_needed and not sheet.name):
                    on_problem(f"Row {row} has {len(cells)} cells, but the header has {width}.")
                else:
                    yield row, cells + [""] * (named - len(cells))
                row_start = place
                row = header_row + 1 + (count if sheet.name else reader.line_num)
                if not count % 20_000:
                    self.on_progress(place / len(sheet.text))
        except csv.Error as error:
            raise FileError(
                f"Row {row} cannot be read: {error}. The file is cut off, or a quote mark is astray."
            ) from error


def plain_heading(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", heading.casefold()))


def _refuse(problem: str) -> None:
    raise FileError(problem)


def _find_header(
    pages: list[sheets.Sheet],
    known: Collection[str],
    needed: Sequence[str],
    marker: re.Pattern[str] | None,
) -> Header:
    found = [
        max(headers, key=lambda header: header.score)
        for sheet in pages
        if (headers := list(_candidates(sheet, known, needed, marker)))
    ]
    if not found:
        wanted = f" with a “{needed[0]}” column" if needed else ""
        raise FileError(f"No header{wanted} was found in the first {MAX_TITLE_ROWS} rows.")
    best = max(found, key=lambda header: header.score)
    alike = [h.sheet.name for h in found if h.score[0] >= min(2, max(best.score[0], 1))]
    if len(alike) > 1:
        raise FileError(
            f"The sheets “{alike[0]}” and “{alike[1]}” both hold a table. "
            "Save each as a file of its own."
        )
    return best


def _candidates(
    sheet: sheets.Sheet,
    known: Collection[str],
    needed: Sequence[str],
    marker: re.Pattern[str] | None,
) -> Iterator[Header]:
    start = io.StringIO(sheet.text[:2_000_000], newline="")
    for row, line in enumerate(islice(start, 20_000 if marker else MAX_TITLE_ROWS), 1):
        is_marked = bool(marker and marker.search(line))
        if row > MAX_TITLE_ROWS and not is_marked:
            continue
        for separator in SEPARATORS:
            cells = next(csv.reader([line[:20_000]], delimiter=separator, skipinitialspace=True))
            keys = {key for key in map(plain_heading, cells) if key}
            if len(keys) > 1 and (not needed or not keys.isdisjoint(needed)):
                words = sum(not key[0].isdigit() for key in keys)
                score = sum(key in known for key in keys) + (3 if is_marked else 0), words
                yield Header(score, sheet, row, separator, cells)
