"""Plain SQL for the two paths that carry the most rows: reading days, and storing many rows at once.

Everything else uses the ORM. `make bench ARGS="--only bulk"` shows what each of these saves, and an
import contract lists the modules that may use them.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime
from functools import cache
from operator import itemgetter
from typing import Any

import orjson
from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection, models

from diary.models import Day
from diary.models.fields import MomentField


def read_days(
    patient_ids: Sequence[int], fields: Sequence[str], first: date, last: date
) -> list[dict[str, Any]]:
    """As `Day.objects.values(*fields)`, by patient and date."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT {_listed(fields)} FROM diary_day WHERE patient_id IN ({_marks(patient_ids)})"
            " AND date BETWEEN %s AND %s ORDER BY patient_id, date",
            [*patient_ids, first.isoformat(), last.isoformat()],
        )
        days = [dict(zip(fields, row, strict=False)) for row in cursor.fetchall()]
    for name in fields:
        if isinstance(Day._meta.get_field(name), models.JSONField):
            for day in days:
                day[name] = day[name] and orjson.loads(day[name])
    return days


def upsert(
    model: type[models.Model], rows: Iterable[Mapping[str, Any]], *, unique: Sequence[str] = ()
) -> None:
    """As `bulk_create`, for rows that give every column. One that matches on `unique` is replaced."""
    writers = _writers(model)
    values = [list(row) for row in map(itemgetter(*writers), rows)]
    for place, write in enumerate(writers.values()):
        for row in values if write else ():
            if row[place] is not None:
                row[place] = write(row[place])

    statement = (
        f"INSERT INTO {model._meta.db_table} ({_listed(writers)}) VALUES ({_marks(writers)})"
    )
    if unique:
        updates = ", ".join(
            f'"{name}" = excluded."{name}"' for name in writers if name not in unique
        )
        statement += f" ON CONFLICT ({_listed(unique)}) DO UPDATE SET {updates}"
    with connection.cursor() as cursor:
        if len(values) == 1:  # Spares PostgreSQL's driver a pipeline.
            cursor.execute(statement, values[0])
        elif values:
            cursor.executemany(statement, values)


@cache
def _writers(model: type[models.Model]) -> dict[str, Any]:
    """For each column, the function that makes a value ready to store, if it needs one."""
    return {field.attname: _writer(field) for field in model._meta.fields if not field.auto_created}


def _writer(field: models.Field) -> Callable[[Any], Any] | None:
    match field:
        case models.JSONField():
            encode = DjangoJSONEncoder().default
            return lambda value: orjson.dumps(value, encode, orjson.OPT_NON_STR_KEYS).decode()
        case MomentField():
            return datetime.isoformat
        case models.DateTimeField() | models.UUIDField():
            return lambda value: field.get_db_prep_value(value, connection)
        case models.DateField():
            return date.isoformat
    return None


def _listed(columns: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)


def _marks(values: Iterable[Any]) -> str:
    return ", ".join("%s" for _ in values)
