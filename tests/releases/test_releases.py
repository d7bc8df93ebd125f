import json
import lzma
from pathlib import Path

import pytest

from tests.releases.make import EXPORTS, exported, run

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/backup"))


def test_there_is_a_release_to_open():
    assert RELEASES


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
@pytest.mark.parametrize("source", ["database", "backup"])
def test_what_a_release_stored_opens_whole(release, source, tmp_path):
    if source == "database":
        stored = lzma.decompress((release / "cephalog.sqlite3.xz").read_bytes())
        (tmp_path / "cephalog.sqlite3").write_bytes(stored)
        run(tmp_path, "migrate")
    else:
        run(tmp_path, "restore", release / "backup")
    for kind in EXPORTS:
        then = json.loads(lzma.decompress((release / f"{kind}.json.xz").read_bytes()))["rows"]
        now = json.loads(exported(tmp_path, kind))["rows"]
        # A later release may add columns.
        assert [
            {name: new.get(name) for name in old} for old, new in zip(then, now, strict=True)
        ] == then
    code = "from tests.releases.make import open_as_staff; open_as_staff()"
    assert run(tmp_path, "shell", "-v0", "-c", code).split() == ["200"] * 3
