"""Breaks running clusters. Each set-up is started once, so every test leaves it working."""

import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Barrier
from uuid import uuid4

import pytest

from tasks.app import SWEEPS
from tasks.scheduler import MAX_WAITING
from tests import daemons
from tests.deploy import shipped
from tests.deploy.clusters import NOTE, SECRET_KEY, Cluster, now, query, succeeded, syncing
from tests.servers import environment, eventually, mail_server

pytestmark = pytest.mark.slow

SERVE = pytest.param("serve", marks=pytest.mark.xdist_group("serve"))
COMPOSE = pytest.param("compose", marks=pytest.mark.xdist_group("compose"))
on_both = pytest.mark.parametrize("cluster", [SERVE, COMPOSE], indirect=True)
on_compose = pytest.mark.parametrize("cluster", [COMPOSE], indirect=True)
on_serve = pytest.mark.parametrize("cluster", [SERVE], indirect=True)

STARTED = "A worker has started"
TRAINS = "clinic_id = (SELECT id FROM diary_clinic WHERE slug = 'trains')"
CROWD = "clinic_id = (SELECT id FROM diary_clinic WHERE slug = 'crowd')"
JOB = f"{TRAINS} AND kind = 'recurrence'"
TRAINING = f"job_id = (SELECT id FROM diary_job WHERE {JOB})"
SCORES = "kind = 'score' AND patient_id IN (SELECT id FROM diary_patient WHERE {})"


@contextmanager
def seeded(folder, commands, **variables):
    with mail_server() as (port, inbox):
        mail = f"smtp://127.0.0.1:{port}"
        with Cluster(folder, commands, EMAIL_URL=mail, **variables) as cluster:
            cluster.inbox = inbox
            cluster.seed(phones=50)
            cluster.start_all()
            yield cluster


@pytest.fixture(scope="session")
def postgres():
    with daemons.postgres() as server:
        yield server


@pytest.fixture(scope="session")
def redis():
    with daemons.Redis() as server:
        yield server


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    commands = {"migrate": ["migrate"], "serve": ["serve"]}
    with seeded(tmp_path_factory.mktemp("serve"), commands) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def compose(tmp_path_factory, postgres, redis):
    services = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
    folder = tmp_path_factory.mktemp("compose")
    with seeded(folder, shipped.compose_commands(), **services) as cluster:
        yield cluster


@pytest.fixture
def cluster(request):
    return request.getfixturevalue(request.param)


def check_service(cluster):
    """A new entry is taken, and then scored."""
    phone = cluster.phones[0]
    phone.log_attack()
    eventually(phone.is_scored, 120)


def versions(cluster, condition="true"):
    return cluster.query(f"SELECT number FROM clinic_modelversion WHERE {TRAINS} AND {condition}")


def start_training(cluster):
    cluster.query(f"UPDATE clinic_modelversion SET fingerprint = '' WHERE {TRAINS}")
    cluster.query(f"UPDATE diary_job SET progress = '' WHERE {JOB}")
    cluster.query(f"UPDATE diary_task SET due_at = %s WHERE {TRAINING}", now())
    eventually(lambda: cluster.query(f"SELECT progress FROM diary_job WHERE {JOB}")[0], pause=0.02)


def wait_for_training(cluster):
    put_off = f"SELECT job_id FROM diary_task WHERE {TRAINING} AND due_at > %s"
    done = f"SELECT 1 FROM diary_job WHERE id IN ({put_off}) AND failures = 0"
    eventually(lambda: cluster.query(done, now()), 240)


@on_both
def test_fifty_phones_that_sync_at_once_get_no_error_and_lose_nothing(cluster):
    together = Barrier(len(cluster.phones))

    def sync(phone):
        phone.statuses.clear()
        together.wait()
        for _ in range(5):
            phone.log_attack()
        phone.check_record()
        return phone.statuses

    with ThreadPoolExecutor(len(cluster.phones)) as pool:
        assert list(pool.map(sync, cluster.phones)) == [{200: 5}] * 50


@on_both
def test_the_web_server_is_killed_during_sync(cluster):
    with syncing(cluster.phones[:8]) as statuses:
        cluster.crash("web")
    assert statuses.keys() == {200, "no answer"}


@on_serve
def test_everything_is_killed_during_sync(cluster):
    with syncing(cluster.phones[:8]) as statuses:
        cluster.crash("serve")
    assert statuses.keys() == {200, "no answer"}
    check_service(cluster)


@on_both
def test_a_write_that_fails_halfway_is_neither_kept_nor_acknowledged(cluster):
    phone = cluster.phones[1]
    attack = phone.new_attack()
    # The audit row is a write's last step.
    cluster.query("ALTER TABLE diary_auditevent RENAME TO away")
    try:
        assert not phone.send(attack)
    finally:
        cluster.query("ALTER TABLE away RENAME TO diary_auditevent")
    phone.check_record()
    phone.log_attack(attack)
    phone.check_record()


@on_both
def test_the_worker_is_killed_during_scoring(cluster):
    def waiting():
        return cluster.query(
            f"SELECT id FROM diary_task WHERE {SCORES.format(CROWD)} AND due_at < %s", now()
        )

    cluster.query(f"UPDATE diary_task SET due_at = %s WHERE {SCORES.format(CROWD)}", now())
    eventually(lambda: len(waiting()) < 400, pause=0.005)
    cluster.crash("scoring")
    assert waiting()
    eventually(lambda: not waiting(), 120)
    kept = f"SELECT patient_id FROM clinic_prediction, diary_patient p WHERE p.id = patient_id AND {CROWD}"
    assert len(cluster.query(kept)) == len(set(cluster.query(kept))) == 400


@on_both
def test_the_worker_is_killed_during_training(cluster):
    before = versions(cluster)
    start_training(cluster)
    cluster.crash("training")
    assert versions(cluster) == before
    check_service(cluster)
    assert cluster.metric("queue_age_seconds", sweep="train") > 0
    wait_for_training(cluster)
    assert len(versions(cluster)) == len(before) + 1
    assert cluster.metric("queue_age_seconds", sweep="train") == 0


@on_both
def test_a_corrupt_model_file_gives_way_to_the_baseline_and_then_to_a_new_model(cluster):
    if not versions(cluster):
        start_training(cluster)
        wait_for_training(cluster)
    (corrupt,) = versions(cluster, "served")
    cluster.query(f"UPDATE clinic_modelversion SET file = %s WHERE {TRAINS}", b"rotten")
    cluster.crash("scoring")  # Or it would keep using its copy in memory.
    cluster.query(f"UPDATE diary_task SET due_at = %s WHERE {SCORES.format(TRAINS)}", now())

    def scored_by():
        rows = f"diary_forecast, diary_patient p WHERE p.id = patient_id AND {TRAINS}"
        return set(cluster.query(f"SELECT model_version FROM {rows} AND probability > 0"))

    eventually(lambda: versions(cluster, "reason LIKE 'Its file failed%%'") == [corrupt], 120)
    eventually(lambda: scored_by() == {corrupt + 1}, 240)
    assert max(versions(cluster)) == corrupt + 1


@on_both
def test_with_two_of_everything_each_job_and_message_takes_effect_once(cluster):
    twins = {f"second {name}": name for name in cluster.commands}
    started, workers = cluster.logs().count(STARTED), 1 if "serve" in cluster.commands else 2
    for twin, name in twins.items():
        cluster.start(twin, like=name)
    cluster.wait_until_ready()
    try:
        eventually(lambda: cluster.logs().count(STARTED) >= started + workers, 120)
        before = versions(cluster)
        start_training(cluster)
        cluster.inbox.clear()
        cluster.query(
            "INSERT INTO diary_task (kind, patient_id, due_at, priority, generation, attempts) "
            "SELECT 'remind', id, %s, 2, 0, 0 FROM diary_patient WHERE reminds_by_email",
            now(),
        )
        flag = {"id": str(uuid4()), "at": f"{now()}Z", "sign": "fever"}
        assert cluster.phones[0].send(flag, "red_flag")
        eventually(lambda: len(cluster.inbox) >= 51)
        wait_for_training(cluster)
        time.sleep(SWEEPS["remind"].seconds)  # For a repeat to show.
    finally:
        stopped = {cluster.stop(twin, signal.SIGTERM) for twin in twins}
    assert stopped == {0}
    assert len(cluster.inbox) == len({message["To"] for message in cluster.inbox}) == 51
    assert len(versions(cluster)) == len(before) + 1


@on_compose
def test_redis_is_flushed_and_then_stopped(cluster, redis):
    redis.client.flushall()
    check_service(cluster)
    with syncing(cluster.phones[:2]) as statuses:
        redis.stop()
        time.sleep(3)
    try:
        assert statuses.keys() == {200}
        assert cluster.get("/readyz").status_code == 200
        assert not cluster.phones[0].is_scored()
    finally:
        redis.start()
    eventually(cluster.phones[0].is_scored, 120)


@on_compose
def test_messages_do_not_pile_up_while_a_worker_is_down(cluster, redis):
    cluster.stop("scoring", signal.SIGTERM)
    try:
        eventually(lambda: redis.client.llen("scoring") == MAX_WAITING)
        time.sleep(2)
        assert redis.client.llen("scoring") == MAX_WAITING
    finally:
        cluster.start("scoring")
    check_service(cluster)


@on_compose
def test_postgresql_restarts_during_sync_and_training(cluster, postgres):
    before = versions(cluster)
    with syncing(cluster.phones[:4]) as statuses:
        start_training(cluster)
        postgres.stop()
        try:
            page = cluster.get("/clinic/", cookies={"sessionid": "x" * 32})
            assert (page.status_code, page.headers["Retry-After"]) == (503, "5")
            assert [cluster.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
            time.sleep(2)
        finally:
            postgres.start()
    assert statuses.keys() == {200, 503}
    check_service(cluster)
    wait_for_training(cluster)
    assert len(versions(cluster)) == len(before) + 1


@on_both
def test_a_backup_under_load_restores_to_the_same_record_on_both_databases(
    cluster, postgres, tmp_path
):
    def attacks(env):
        return set(query(env, "SELECT key FROM diary_attack"))

    def dump(env, *labels):
        # Adding zero turns -0.0 into 0.0, as PostgreSQL does in JSON.
        rows = json.loads(succeeded(env, "dumpdata", *labels), parse_float=lambda n: float(n) + 0)
        for row in rows:
            if row["model"] == "diary.patient":  # A restore moves these on.
                del row["fields"]["revision"]
            if row["model"] == "diary.task" and row["fields"]["kind"] == "score":
                del row["fields"]["due_at"], row["fields"]["generation"]
        return {json.dumps(row, sort_keys=True) for row in rows}

    phones, file = cluster.phones[:4], tmp_path / "backup"
    with syncing(phones) as statuses:
        promised = {key for phone in phones for key in phone.acknowledged}
        succeeded(cluster.env, "backup", file)
    assert statuses.keys() == {200}

    sqlite = environment(tmp_path / "restored", CEPHALOG_SECRET_KEY=SECRET_KEY)
    both = [sqlite, sqlite | {"DATABASE_URL": postgres.new_database()}]
    for env in both:
        succeeded(env, "restore", file)
        assert promised <= attacks(env) < attacks(cluster.env)
        # One write fills three tables, which agree only if all were read at one moment.
        for phone in phones:
            rows = f"WHERE patient_id = {phone.patient}"
            days = query(env, f"SELECT date FROM diary_day {rows} ORDER BY date")
            assert days == query(env, f"SELECT date FROM diary_attack {rows} ORDER BY date")
            writes = query(
                env, f"SELECT id FROM diary_auditevent {rows} AND action = 'record.write'"
            )
            flags = query(env, f"SELECT id FROM diary_redflag {rows}")
            assert len(writes) == len(days) + len(flags)
    restored = dump(both[0], "diary", "clinic")
    assert restored == dump(both[1], "diary", "clinic")
    settled = dump(cluster.env, "diary.checkin", "diary.user", "clinic.modelversion")
    assert settled <= restored


@on_both
def test_after_all_that_the_logs_are_json_with_no_secret_or_health_data(cluster):
    cluster.get("/join/an-invitation?name=Somebody")
    check_service(cluster)
    logs = cluster.logs()
    assert "join/<slug:secret>" in {json.loads(line).get("route") for line in logs.splitlines()}
    passwords = [
        cluster.phones[0].headers["Authorization"],
        cluster.env.get("REDIS_URL", SECRET_KEY),
    ]
    for private in (NOTE, "an-invitation", "Somebody", "@example.org", *passwords):
        assert private not in logs


@on_compose
def test_separate_processes_write_nothing_to_disk_but_backups_and_the_ledger(cluster):
    files = [path for path in cluster.folder.rglob("*") if path.is_file() and path.suffix != ".log"]
    assert {(path.parent.name, path.suffix) for path in files} == {
        ("backups", ".backup"),
        ("backups", ".jsonl"),
    }
    assert not (cluster.folder / "data").exists()
