"""Keeps an unfinished import from bringing back a patient who was erased after its upload.

The import keeps keyed hashes of their reference until it ends, and never the reference itself.
"""

from collections.abc import Container

from django.utils.crypto import salted_hmac

from diary.imports.contents import Contents
from diary.imports.errors import FileError
from diary.imports.reading import cells
from diary.models import Import

NAME = "(name erased)"
DROPPED = (
    "This file was about a patient who has since been erased. It was deleted, and nothing of it "
    "is stored."
)
LEFT_OUT = "A patient in this file has been erased since it was uploaded, and is left out."


class DroppedError(FileError):
    """Nobody but the erased is in the file."""


def hashes(reference: str) -> list[str]:
    """Returns one for the reference as written, and one for any case or leading zeros."""
    spellings = (f"exact {reference}", f"plain {cells.plain_reference(reference)}")
    return [salted_hmac(__name__, text, algorithm="sha256").hexdigest() for text in spellings]


def includes(erased: Container[str], reference: str, *, is_patient: bool) -> bool:
    """Checks a reference against an import's hashes. “P1” may be a patient beside an erased “p1”."""
    if not erased:
        return False
    exact, plain = hashes(reference)
    return exact in erased or (plain in erased and not is_patient)


def erase_name(source: Import) -> None:
    Import.objects.filter(pk=source.pk).update(name=NAME)


def leave_out(source: Import, contents: Contents) -> None:
    """Takes the erased out of what was read. The file's name may be theirs, so that goes too."""
    if not source.erased:
        return
    known = set(source.clinic.patients.values_list("reference", flat=True))
    kept = {
        reference: diary
        for reference, diary in contents.diaries.items()
        if not includes(source.erased, reference, is_patient=reference in known)
    }
    if len(kept) < len(contents.diaries):
        erase_name(source)
        contents.diaries = kept
        contents.notes.append(LEFT_OUT)
        for column in contents.columns:
            column.example = ""
    if not kept:
        raise DroppedError(DROPPED)
