"""The tables as they stood after a given set of migrations, which need not be today's."""

from collections.abc import Collection
from typing import Any

from django.apps import apps
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

Migrations = Collection[tuple[str, str]]

SKIPPED_APPS = ("auth", "contenttypes")  # `migrate` itself fills their tables.


def applied() -> Migrations:
    return set(MigrationLoader(connection).applied_migrations)


def unknown(migrations: Migrations) -> list[str]:
    loader = MigrationLoader(None)
    return sorted(".".join(key) for key in set(migrations) - loader.disk_migrations.keys())


def models(migrations: Migrations) -> dict[str, Any]:
    """Returns the models as these migrations leave them, by table."""
    loader = MigrationLoader(None)
    state = loader.project_state([key for key in migrations if key in loader.graph.nodes])
    return {
        model._meta.db_table: model
        for model in state.apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy
    }


def backed_up(migrations: Migrations) -> dict[str, Any]:
    left_out = {m._meta.label for m in apps.get_models() if not getattr(m, "in_backups", True)}
    return {
        table: model
        for table, model in models(migrations).items()
        if model._meta.app_label not in SKIPPED_APPS and model._meta.label not in left_out
    }


def columns(model: Any) -> dict[str, Any]:
    """Returns each field by its column, in an order that does not depend on the migrations' history."""
    fields = {field.column: field for field in model._meta.local_concrete_fields}
    return dict(sorted(fields.items()))


def migrate_to(migrations: Migrations) -> None:
    for backwards in (True, False):  # Django runs a plan in one direction only.
        executor = MigrationExecutor(connection)
        now, wanted = set(executor.loader.applied_migrations), set(migrations)
        steps = now - wanted if backwards else wanted - now
        everything = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
        plan = [(step, backwards) for step, _ in everything if (step.app_label, step.name) in steps]
        if plan:
            executor.migrate([], plan[::-1] if backwards else plan)
