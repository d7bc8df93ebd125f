"""Encrypts to an age public key, so that the server itself cannot read its backups."""

import os
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pyrage
from django.conf import settings
from django.core.management import CommandError

MARK = b"age-encryption.org/"


def recipient() -> Any:
    """Returns the public key, or None where backups are not encrypted."""
    try:
        key = settings.BACKUP_PUBLIC_KEY
        return pyrage.x25519.Recipient.from_str(key) if key else None
    except pyrage.RecipientError:
        raise CommandError("CEPHALOG_BACKUP_PUBLIC_KEY is not an age key, as in age1….") from None


def is_encrypted(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(MARK)) == MARK


@contextmanager
def encrypting(target: IO[bytes]) -> Iterator[IO[bytes]]:
    """Encrypts what is written, through a pipe, so none of it touches the disk in the clear."""
    if not (key := recipient()):
        yield target
        return
    reading, writing = os.pipe()

    def encrypt() -> None:
        with os.fdopen(reading, "rb") as source:
            pyrage.encrypt_io(source, target, [key])

    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(encrypt)
        try:
            with os.fdopen(writing, "wb") as pipe:
                yield pipe
        finally:
            if job.exception():
                raise OSError(0, "the encrypted file could not be written") from job.exception()


@contextmanager
def decrypted(path: Path, key_file: Path | None) -> Iterator[IO[bytes]]:
    with path.open("rb") as file:
        if not is_encrypted(path):
            yield file
            return
        if key_file is None:
            raise CommandError(f"{path} is encrypted. Give its private key with --key FILE.")
        lines = key_file.read_text(errors="replace").split()
        with tempfile.TemporaryFile() as plain:
            try:
                secrets = [line for line in lines if line.startswith("AGE-SECRET-KEY-")]
                keys = [pyrage.x25519.Identity.from_str(secret) for secret in secrets]
                pyrage.decrypt_io(file, plain, keys)
            except (pyrage.IdentityError, pyrage.DecryptError, OSError) as error:
                problem = f"{key_file} does not open {path}, or that is damaged."
                raise CommandError(problem) from error
            yield plain
