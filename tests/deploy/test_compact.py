"""On PostgreSQL, as the database's owner and no superuser, which is how the manual sets it up."""

from pathlib import Path

import psycopg
import pytest

from tests.daemons import postgres
from tests.deploy.clusters import query, succeeded
from tests.servers import environment, manage

MARKER = "Zyxwvut"
PEOPLE = f"""
from tests.diary.accounts.helpers import make_clinic, make_patient
from tests.diary.api.helpers import Api
clinic = make_clinic("c")
make_patient(clinic, "stays", name="Another")
api = Api(make_patient(clinic, "goes", name="{MARKER}"))
api.client.defaults["HTTP_HOST"] = "127.0.0.1"
for day in (1, 2):
    api.add("attacks", start=f"2020-01-0{{day}}T08:00Z", notes="{MARKER}")
"""
SAMPLED = """SELECT tablename FROM pg_stats
WHERE strpos(concat(most_common_vals, histogram_bounds), %s) > 0"""


@pytest.mark.slow
def test_compact_waits_for_older_readers_and_leaves_no_trace(tmp_path):
    with postgres() as server:
        root = {"DATABASE_URL": server.url}
        query(root, "CREATE USER owner")
        query(root, "CREATE DATABASE owned OWNER owner")
        url = server.url.removesuffix("postgres") + "owned"
        env = environment(tmp_path, DATABASE_URL=url.replace("cephalog@", "owner@"))
        succeeded(env, "migrate")
        succeeded(env, "shell", "-c", PEOPLE)
        query(env, "ANALYZE")
        assert {"diary_patient", "diary_attack"} <= set(query(env, SAMPLED, MARKER))

        with psycopg.connect(url) as backup:
            backup.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            backup.execute("SELECT 1")
            succeeded(env, "erase", "goes", "--confirm", "goes", "--clinic", "c")
            assert "busy" in manage(env, "compact").stderr
        succeeded(env, "compact")

        assert query(env, SAMPLED, MARKER) == []
        query(root, "CHECKPOINT")
        files = Path(server.identity["cwd"]).glob("base/*/*")
        assert [file for file in files if MARKER.encode() in file.read_bytes()] == []
