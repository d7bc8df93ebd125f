"""Zip files, which is what a workbook and Apple's export both are."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from diary.imports.errors import FileError, TooLargeError

MAX_MEMBERS = 50_000


def is_archive(file: IO[bytes]) -> bool:
    return start_of(file).startswith(b"PK\x03\x04")


def start_of(file: IO[bytes]) -> bytes:
    start = file.read(4096)
    file.seek(0)
    return start


@contextmanager
def opened(file: IO[bytes]) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file) as archive:
            if len(archive.infolist()) > MAX_MEMBERS:
                raise TooLargeError(f"The zip holds over {MAX_MEMBERS:,} files.")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise FileError("The zip or workbook is damaged or cut off. Save it again.") from error


def check(members: list[zipfile.ZipInfo], limit: int) -> None:
    """Refuses members that are too large or locked. Reading stops at their stated sizes."""
    if sum(member.file_size for member in members) > limit:
        raise TooLargeError(f"Unpacked, the file is over the limit of {limit // 10**6:,} MB.")
    for member in members:
        if member.flag_bits & 1:
            raise FileError("The zip has a password. Save it without one.")
        # The other methods unpack without bound before anything can be counted.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise FileError("The zip uses an unusual compression. Unpack it first.")


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()
