from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

MAX_LISTED = 10
OPTIONS = {
    "columns": "--column HEADING=COLUMN to map it, or --column HEADING= to leave it out",
    "date_order": "--date-order day-first, month-first or year-first",
    "last_day": "--last-day DATE",
    "patient": "--patient REF",
    "people": "--new-reference REF=NEW to add them as another patient, or --same-person REF",
}


class FileError(Exception):
    """What is wrong with a file, in words for whoever supplied it."""

    def __init__(self, *problems: str) -> None:
        lines = list(problems[:MAX_LISTED])
        if len(problems) > MAX_LISTED:
            lines.append(f"… and {len(problems) - MAX_LISTED:,} more.")
        super().__init__("\n".join(lines))


class TooLargeError(FileError):
    """The file is past a limit, so no answer could make it readable."""


class Question(FileError):  # noqa: N818
    """The file can be read once the user has answered. `answer` is a field of `Answers`."""

    def __init__(self, answer: str, text: str) -> None:
        super().__init__(f"{text} Pass {OPTIONS[answer]}.")
        self.answer, self.text = answer, text


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Opens a file. Whatever goes wrong in reading it is a FileError that names it."""
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}.") from error
    except FileError as error:
        raise FileError(f"{path.name}: {error}") from error
