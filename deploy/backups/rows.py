"""Rows in and out by plain SQL, many times faster than through model instances."""

import json
from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from itertools import chain
from typing import Any

from django.db import connection

from deploy.backups import schema
from deploy.backups.archive import Rows
from diary.imports.reading.text import storable

BATCH = 1000

# These travel as text. PostgreSQL reads either database's. SQLite compares text as it stands, so
# PostgreSQL's is respelt as Django would have written it there.
RESPELL: dict[str, Callable[[str], str]] = {
    "DateField": str,
    "DateTimeField": lambda text: str(datetime.fromisoformat(text).replace(tzinfo=None)),
    "TimeField": lambda text: str(time.fromisoformat(text)),
    "JSONField": lambda text: json.dumps(json.loads(text)),
    "UUIDField": lambda text: text.replace("-", ""),
}


@contextmanager
def snapshot() -> Iterator[None]:
    """Makes every read see one moment. Django's own transactions would take SQLite's write lock."""
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def read(model: Any) -> Iterator[Rows]:
    quote = connection.ops.quote_name
    kinds = {name: field.get_internal_type() for name, field in schema.columns(model).items()}
    values = (f"CAST({quote(n)} AS text)" if kinds[n] in RESPELL else quote(n) for n in kinds)
    size = 1 if "BinaryField" in kinds.values() else BATCH  # A file may be many megabytes.
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(values)} FROM {quote(model._meta.db_table)}")
        while rows := cursor.fetchmany(size):
            yield rows


def write(model: Any, batches: Iterable[Rows], *, source_vendor: str) -> None:
    quote, fields = connection.ops.quote_name, schema.columns(model)
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, fields))})"
    by_kind: dict[str, Callable[[str], Any]] = {"BinaryField": b64decode}
    to_sqlite, from_sqlite = connection.vendor == "sqlite", source_vendor == "sqlite"
    if to_sqlite and not from_sqlite:
        by_kind |= RESPELL
    if from_sqlite and not to_sqlite:
        # SQLite takes a NUL, or half of a surrogate pair, and PostgreSQL does not.
        by_kind |= {"CharField": storable, "TextField": storable, "JSONField": _storable_json}
    kinds = (field.get_internal_type() for field in fields.values())
    converters = {index: by_kind[kind] for index, kind in enumerate(kinds) if kind in by_kind}
    batches = (_converted(rows, converters) for rows in batches)
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if to_sqlite:
            marks = ", ".join(["%s"] * len(fields))
            for rows in batches:  # Given one long iterator, Django would keep all of it in memory.
                cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", rows)
        else:
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in chain.from_iterable(batches):
                    copy.write_row(row)


def _storable_json(text: str) -> str:
    def mended(value: Any) -> Any:
        match value:
            case str():
                return storable(value)
            case list():
                return [mended(item) for item in value]
            case dict():
                return {storable(key): mended(item) for key, item in value.items()}
        return value

    return json.dumps(mended(json.loads(text))) if "\\u" in text else text


def _converted(rows: Rows, converters: dict[int, Callable[[str], Any]]) -> Rows:
    for index, convert in converters.items():
        for row in rows:
            if row[index] is not None:
                row[index] = convert(row[index])
    return rows
