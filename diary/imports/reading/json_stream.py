"""Reads a JSON object a value at a time. Parsed whole, JSON can take 30 times its size."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

import orjson

from diary.imports.errors import FileError, TooLargeError

MAX_VALUE = 500_000  # Characters.
RUN = 30_000  # Characters of a list that are parsed together.
SPACE = re.compile(r"[ \t\r\n]*")


class TooDeepError(ValueError):
    """The JSON has over 254 levels."""


def loads(text: str) -> Any:
    """Parses one value. Raises ValueError for lone surrogates, and before anything can recurse."""
    value = orjson.loads(text)
    try:
        orjson.dumps(value)
    except orjson.JSONEncodeError as error:
        raise TooDeepError("is nested too deep") from error
    return value


class JsonStream:
    """A position in a JSON file. It holds one value's worth of the text beyond it, or two."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._decode = file, codecs.getincrementaldecoder("utf-8-sig")().decode
        self._text, self._place, self._lines_passed, self._has_more = "", 0, 0, True
        self._tries_runs = False
        self._find_end = json.JSONDecoder().raw_decode

    def object_keys(self) -> Iterator[str]:
        """Yields the keys of the file's object. After each, call `value` or `items`."""
        for _ in self._members("{", "}"):
            if self.peek() != '"':
                raise self._damaged()
            key = self.value()
            self._take(":")
            yield key
        if self.peek():
            raise self._damaged()

    def items(self) -> Iterator[Any]:
        """Yields the values of the list that starts here."""
        for _ in self._members("[", "]"):
            yield from self._whole_objects() or [self.value()]

    def value(self) -> Any:
        """Returns the value that starts here."""
        self.peek()
        try:
            _, end = self._find_end(self._text, self._place)
            value = loads(self._text[self._place : end])
        except (RecursionError, TooDeepError) as error:
            raise TooLargeError(f"Line {self._line()}: the JSON is nested too deep.") from error
        except ValueError as error:
            if self._has_more:
                raise TooLargeError(
                    f"Line {self._line()}: the JSON is damaged, or has a value of over "
                    f"{MAX_VALUE:,} characters."
                ) from error
            raise self._damaged() from error
        self._place = end
        return value

    def peek(self) -> str:
        """Moves past any space, and returns the next character. Empty at the end of the file."""
        while True:
            self._place = SPACE.match(self._text, self._place).end()  # type: ignore[union-attr]
            if not self._has_more or len(self._text) - self._place >= MAX_VALUE:
                return self._text[self._place : self._place + 1]
            self._read_on()

    def _whole_objects(self) -> list[Any]:
        """Takes a run of objects in one call, which is quicker. Empty if that cannot be done."""
        self.peek()
        if self._tries_runs and (end := self._text.rfind("},", self._place, self._place + RUN) + 1):
            with suppress(ValueError):  # That brace was inside a value.
                objects: list[Any] = loads(f"[{self._text[self._place : end]}]")
                self._place = end
                return objects
        self._tries_runs = False  # Until the next piece is read.
        return []

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        if self.peek() != closing:
            yield
            while self.peek() == ",":
                self._place += 1
                yield
        self._take(closing)

    def _take(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._damaged()
        self._place += 1

    def _read_on(self) -> None:
        data = self._file.read(MAX_VALUE)
        self._lines_passed, self._has_more = self._line() - 1, bool(data)
        try:
            self._text = self._text[self._place :] + self._decode(data, not data)
        except UnicodeDecodeError as error:
            raise FileError("The JSON is damaged or cut off: it is not UTF-8.") from error
        self._place, self._tries_runs = 0, True

    def _line(self) -> int:
        return self._lines_passed + self._text.count("\n", 0, self._place) + 1

    def _damaged(self) -> FileError:
        return FileError(f"The JSON is damaged or cut off, at line {self._line()}.")
