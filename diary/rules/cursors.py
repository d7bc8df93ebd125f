"""How a device finds out that the server was restored from a backup.

A device's cursor is the last revision that it saw. A restore takes revisions back, and later writes
would hand out the same numbers again. So each restore starts an epoch, in the revision's high bits.
"""

from datetime import datetime

EPOCH_BITS = 20  # Leaves seconds since 1970 within JavaScript's integers.


def new_epoch(now: datetime) -> int:
    """A revision above any that was handed out before `now`."""
    return int(now.timestamp()) << EPOCH_BITS


def must_resend(cursor: int, revision: int, purged_revision: int) -> bool:
    """Whether a device may hold entries that the server lost in a restore."""
    if cursor < purged_revision and _epoch(cursor) == _epoch(purged_revision):
        return False  # The server has all that this device saw, and would get purged entries back.
    # A cursor that is ahead also tells of a restore that the database's own tools made.
    return cursor > revision or (cursor > 0 and _epoch(cursor) < _epoch(revision))


def purged_since_restore(revision: int, purged_revision: int) -> bool:
    """Says whether an import was undone in the present epoch."""
    return purged_revision > 0 and _epoch(purged_revision) == _epoch(revision)


def _epoch(revision: int) -> int:
    return revision >> EPOCH_BITS
