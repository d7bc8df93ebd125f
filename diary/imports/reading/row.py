from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from diary.imports.reading import cells
from diary.imports.reading.table import Cells, Table


class BadCellError(ValueError):
    """Already names its row and column."""


@dataclass
class Row:
    """A table's row, whose errors say where they are."""

    table: Table
    number: int
    cells: Cells

    def text(self, column: str) -> str:
        """Empty if the cell or its column is missing."""
        text = self.cells.get(column, "")
        return "" if text and text.casefold() in cells.MISSING else text

    def get(self, column: str, parse: Callable[[str], Any]) -> Any:
        try:
            return parse(self.cells.get(column, ""))
        except ValueError as error:
            problem = self.table.problem(self.number, column, self.cells[column], error)
            raise BadCellError(problem) from error

    def values(self, parsers: dict[str, Callable[[str], Any]]) -> dict[str, Any]:
        given = (name for name in parsers if name in self.cells and self.text(name))
        return {name: self.get(name, parsers[name]) for name in given}


@contextmanager
def reporting(number: int, on_problem: Callable[[str], None], name: str = "Row") -> Iterator[None]:
    """Ends the block at a ValueError, and passes it on as that row's problem."""
    try:
        yield
    except BadCellError as error:
        on_problem(str(error))
    except (ValueError, OverflowError) as error:
        on_problem(f"{name} {number}: {error}.")
