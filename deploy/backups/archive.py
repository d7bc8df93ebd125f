"""The file itself. A zip has a checksum for each member and its index at the end, so damage shows."""

import io
import json
import os
import tempfile
import zlib
from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypedDict
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.core.management import CommandError

from deploy.backups import encryption

FORMAT = "cephalog-backup-1"
MANIFEST = "manifest.json"

Rows = list[Any]


class Manifest(TypedDict):
    """What a backup says about itself."""

    format: str
    made_at: str
    database: str  # Django's name for its vendor.
    key_fingerprint: str
    migrations: list[tuple[str, str]]
    tables: dict[str, list[str]]  # The columns of each.
    rows: int


@contextmanager
def writing(path: Path) -> Iterator[ZipFile]:
    """Opens a new backup. Only its owner can read it, and it takes its name only once whole."""
    handle, name = tempfile.mkstemp(".partial", f"{path.name}.", path.parent)
    try:
        with os.fdopen(handle, "wb") as draft:
            with (
                encryption.encrypting(draft) as target,
                ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as archive,
            ):
                yield archive
            draft.flush()
            os.fsync(handle)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def write_table(archive: ZipFile, table: str, batches: Iterable[Rows]) -> int:
    count = 0
    with archive.open(f"{table}.jsonl", "w", force_zip64=True) as member:
        for rows in batches:
            member.write(json.dumps(rows, separators=(",", ":"), default=_text).encode() + b"\n")
            count += len(rows)
    return count


def write_manifest(archive: ZipFile, manifest: Manifest) -> None:
    archive.writestr(MANIFEST, json.dumps(manifest, indent=1))


def is_backup(path: Path) -> bool:
    if encryption.is_encrypted(path):
        return encryption.recipient() is not None  # What is inside cannot be seen from here.
    try:
        with ZipFile(path) as archive:
            return _manifest(archive) is not None
    except (BadZipFile, zlib.error):
        return False


@contextmanager
def reading(path: Path, key_file: Path | None) -> Iterator[tuple[ZipFile, Manifest]]:
    """Opens a backup, after checking all of it."""
    with encryption.decrypted(path, key_file) as file:
        try:
            archive = ZipFile(file)
            if not (manifest := _manifest(archive)):
                raise CommandError(f"{path} is not a backup that this release of Cephalog reads.")
            wanted = {f"{table}.jsonl" for table in manifest["tables"]}
            if archive.testzip() or wanted - set(archive.namelist()):
                raise BadZipFile
        # A damaged index can claim any offset, method or password.
        except (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error) as error:
            raise CommandError(f"{path} is cut short, damaged, or not a backup.") from error
        yield archive, manifest


def read_table(archive: ZipFile, table: str) -> Iterator[Rows]:
    with archive.open(f"{table}.jsonl") as member:
        yield from map(json.loads, io.BufferedReader(member, 1 << 20))  # type: ignore[type-var]


def _manifest(archive: ZipFile) -> Manifest | None:
    try:
        manifest = json.loads(archive.read(MANIFEST))
        return manifest if manifest["format"] == FORMAT else None
    except (KeyError, TypeError, ValueError):
        return None


def _text(value: Any) -> str:
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
