"""How two devices' edits to one entry combine.

Every field keeps the value with the highest version. That makes a change safe to replay, and the
result independent of the order in which changes arrive.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Merge(NamedTuple):
    """The outcome of a change, by field."""

    accepted: dict[str, Any]
    conflicts: dict[str, Any]  # Where someone else had changed a field unseen: the value that lost.


def merge(
    stored: Mapping[str, Any],
    versions: Mapping[str, int],
    incoming: Mapping[str, Any],
    *,
    base: int,
    version: int,
) -> Merge:
    """Merges a change at `version` into an entry that its author last saw at `base`."""
    result = Merge({}, {})
    for name, value in incoming.items():
        # Values are compared as text, which also tells one moment in two offsets apart.
        ours, theirs = (versions.get(name, 0), str(stored[name])), (version, str(value))
        if theirs > ours:
            result.accepted[name] = value
        if ours[0] > base and ours[1] != theirs[1]:
            result.conflicts[name] = stored[name] if theirs > ours else value
    return result
