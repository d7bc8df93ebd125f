from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.core.management import CommandError, call_command
from django.core.management.color import no_style
from django.db import DatabaseError, DataError, IntegrityError, connection, transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from clinic.administration import last_backup, storage
from deploy.backups import archive, replay, rows, schema
from deploy.backups.archive import Manifest
from diary.accounts import ledger
from diary.models import Clinic
from diary.rules import cursors
from diary.work import rescoring


def back_up(path: Path) -> Manifest:
    """Writes the database, as it stands at one moment, to a file."""
    if path.exists() and not (path.is_file() and archive.is_backup(path)):
        raise CommandError(f"{path} exists and is not a backup, so it will not be replaced.")
    with archive.writing(path) as file, rows.snapshot():
        made_at, migrations = timezone.now(), schema.applied()  # The first read fixes the moment.
        if newer := schema.unknown(migrations):
            raise CommandError(f"The database is from a later release: it has {newer[0]}.")
        models = schema.backed_up(migrations)
        if not _holds_data(models):
            raise CommandError("The database is empty. Check DATABASE_URL and CEPHALOG_DATA_DIR.")
        manifest: Manifest = {
            "format": archive.FORMAT,
            "made_at": made_at.isoformat(),
            "database": connection.vendor,
            "key_fingerprint": key_fingerprint(),
            "migrations": sorted(migrations),
            "tables": {table: list(schema.columns(model)) for table, model in models.items()},
            "rows": sum(archive.write_table(file, t, rows.read(m)) for t, m in models.items()),
        }
        archive.write_manifest(file, manifest)
    ledger.note_backup(made_at)
    with suppress(DatabaseError):  # A backup is most wanted when the disk is failing.
        last_backup.record(made_at)
    return manifest


def restore(
    path: Path, *, key_file: Path | None, ledgers: list[Path]
) -> tuple[Manifest, replay.Replay]:
    """Migrates to the backup's state, loads it whole or not at all, migrates on, and replays.

    Also returns what the ledgers held, and what came of it.
    """
    with archive.reading(path, key_file) as (file, manifest):
        acts = replay.read(ledgers, made_at=datetime.fromisoformat(manifest["made_at"]))
        migrations = {(app, name) for app, name in manifest["migrations"]}
        if newer := schema.unknown(migrations):
            raise CommandError(f"The backup has {newer[0]}. Restore it with a later release.")
        models = {t: m for t, m in schema.models(migrations).items() if t in manifest["tables"]}
        if {table: list(schema.columns(m)) for table, m in models.items()} != manifest["tables"]:
            raise CommandError("The backup's tables differ from those of its migrations.")
        if holds_data():
            raise CommandError(
                "This database already holds data. Restore into an empty one, named by "
                "DATABASE_URL or CEPHALOG_DATA_DIR."
            )
        schema.migrate_to(migrations)
        try:
            _load(file, models, manifest["database"])
        except (DataError, IntegrityError) as error:
            raise CommandError(f"Nothing was restored. The database refused: {error}") from error
        finally:
            call_command("migrate", verbosity=0, no_backup=True)
    replay.repeat(acts)
    for clinic in Clinic.objects.all():  # Each forecast names a revision, and those have moved on.
        rescoring.rescore_all(clinic)
    if acts.repeated[ledger.Act.ERASURE] and not connection.in_atomic_block:
        storage.compact()
    return manifest, acts


def holds_data() -> bool:
    return _holds_data(schema.backed_up(schema.applied()))


def key_fingerprint() -> str:
    """Identifies the secret key, without revealing it."""
    return salted_hmac("cephalog.backup", "", algorithm="sha256").hexdigest()[:16]


def _holds_data(models: dict[str, Any]) -> bool:
    return any(model._base_manager.exists() for model in models.values())


@transaction.atomic
def _load(file: ZipFile, models: dict[str, Any], source_vendor: str) -> None:
    for table, model in models.items():  # In any order: foreign keys are checked at the commit.
        rows.write(model, archive.read_table(file, table), source_vendor=source_vendor)
    now = timezone.now()
    models["diary_patient"]._base_manager.update(revision=cursors.new_epoch(now))
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE")  # Or the first queries are planned for empty tables.
