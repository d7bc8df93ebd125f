"""Plain SQL for the paths that every entry takes.

The ORM spends far longer building a query than the database spends on it. Here each statement is
built once, from the model, so columns and types are still declared in one place.
"""

from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime
from functools import cache
from operator import itemgetter
from typing import Any, TypeVar

import orjson
from django.core.serializers.json import DjangoJSONEncoder
from django.db import DEFAULT_DB_ALIAS, connection, models

from diary.models.fields import MomentField

Model = type[models.Model]
M = TypeVar("M", bound=models.Model)
Names = tuple[str, ...]
Conversions = list[tuple[int, Callable[[Any], Any]]]

_encode = DjangoJSONEncoder().default


def select(model: Model, names: Names, where: str, *values: Any) -> list[Sequence[Any]]:
    """`where` is a constant with `%s` for each value. It may end in an ORDER BY."""
    columns, readers = _reading(model, names)
    return _converted(execute(f"{columns} WHERE {where}", *values), readers)


def dicts(model: Model, names: Names, where: str, *values: Any) -> list[dict[str, Any]]:
    return [dict(zip(names, row, strict=False)) for row in select(model, names, where, *values)]


def named(model: Model, where: str, *values: Any) -> list[Any]:
    """Whole rows, to be read by attribute."""
    names = columns(model)
    return list(map(_row_type(names)._make, select(model, names, where, *values)))


def objects(model: type[M], where: str, *values: Any) -> list[M]:
    names = tuple(field.attname for field in model._meta.fields)
    return [
        model.from_db(DEFAULT_DB_ALIAS, names, row) for row in select(model, names, where, *values)
    ]


def upsert(model: Model, rows: Iterable[Mapping[str, Any]], unique: Names = ()) -> None:
    """Each row gives all of `columns`. One that matches on `unique` replaces the stored one."""
    statement, writers = _writing(model, unique)
    if values := _converted(list(map(itemgetter(*columns(model)), rows)), writers):
        with connection.cursor() as cursor:
            if len(values) == 1:  # Spares PostgreSQL's driver a pipeline.
                cursor.execute(statement, values[0])
            else:
                cursor.executemany(statement, values)


def execute(statement: str, *values: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(statement, [_parameter(value) for value in values])
        return cursor.fetchall() if cursor.description else []


def marks(values: Sequence[Any]) -> str:
    """For `IN (…)`."""
    return ", ".join(["%s"] * len(values))


@cache
def columns(model: Model) -> Names:
    return tuple(field.attname for field in model._meta.fields if not field.auto_created)


@cache
def _row_type(names: Names) -> Any:
    return namedtuple("Row", names)


@cache
def _reading(model: Model, names: Names) -> tuple[str, Conversions]:
    fields: list[Any] = [model._meta.get_field(name) for name in names]
    listed = ", ".join(f'"{field.column}"' for field in fields)
    return f'SELECT {listed} FROM "{model._meta.db_table}"', _conversions(map(_reader, fields))


@cache
def _writing(model: Model, unique: Names) -> tuple[str, Conversions]:
    names = columns(model)
    listed = ", ".join(f'"{name}"' for name in names)
    statement = f'INSERT INTO "{model._meta.db_table}" ({listed}) VALUES ({marks(names)})'
    if unique:
        keys = ", ".join(f'"{name}"' for name in unique)
        updates = ", ".join(f'"{name}" = excluded."{name}"' for name in names if name not in unique)
        statement += f" ON CONFLICT ({keys}) DO UPDATE SET {updates}"
    return statement, _conversions(_writer(model._meta.get_field(name)) for name in names)


def _reader(field: Any) -> Callable[[Any], Any] | None:
    match field:
        case models.JSONField():
            return orjson.loads
        case MomentField():
            return datetime.fromisoformat
        case models.UUIDField():
            return field.to_python
        case models.DateTimeField() if connection.vendor == "sqlite":
            return lambda value: value.replace(tzinfo=connection.timezone)
    return None


def _writer(field: Any) -> Callable[[Any], Any] | None:
    match field:
        case models.JSONField():
            return lambda value: orjson.dumps(value, _encode, orjson.OPT_NON_STR_KEYS).decode()
        case MomentField():
            return datetime.isoformat
        case models.DateField():
            return _parameter
        case models.UUIDField():
            return lambda value: field.get_db_prep_value(value, connection)
    return None


def _parameter(value: Any) -> Any:
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    return value.isoformat() if isinstance(value, date) else value


def _conversions(functions: Iterable[Callable[[Any], Any] | None]) -> Conversions:
    return [(place, function) for place, function in enumerate(functions) if function]


def _converted(rows: list[Any], conversions: Conversions) -> list[Any]:
    if conversions:
        rows = list(map(list, rows))
    for place, convert in conversions:
        for row in rows:
            if row[place] is not None:
                row[place] = convert(row[place])
    return rows
