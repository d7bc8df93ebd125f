import csv
import io
import socket
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from tests.servers import MANAGE, environment, eventually, manage, running


@pytest.mark.slow
def test_serve_trains_and_scores_by_itself(tmp_path):
    env = environment(tmp_path)
    yesterday = datetime.now(UTC).date() - timedelta(1)
    (tmp_path / "days.csv").write_text(f"id,date,headache\n1,{yesterday},no\n")
    with running([*MANAGE, "serve"], env, cwd=tmp_path) as url:
        manage(env, "create_clinic", "c")
        manage(env, "import_diaries", tmp_path / "days.csv", "--clinic", "c")

        def trained_risks():
            rows = csv.DictReader(
                io.StringIO(manage(env, "export", "risks", "--clinic", "c").stdout)
            )
            return [row for row in rows if row["model_version"]]

        assert eventually(trained_risks)[0]["model"] == "running_rate"
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])))
    assert not list(tmp_path.glob("celery*"))


@pytest.mark.slow
def test_an_empty_folder_gets_private_files_and_clear_messages(tmp_path):
    env = environment(tmp_path)
    assert "not set up" in manage(env, "export", "days", "--clinic", "c").stderr
    assert manage(env, "migrate").returncode == 0
    assert {path.stat().st_mode & 0o077 for path in tmp_path.iterdir()} == {0}
    assert manage(env, "makemigrations", "--check", "--dry-run").returncode == 0

    manage(env, "create_clinic", "mine")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "another --port" in manage(env, "serve", "--port", port).stderr
    refused = manage(env, "demo", "--port", port)
    assert (refused.returncode, "real clinic (mine)" in refused.stderr) == (1, True)


def test_the_web_process_loads_neither_the_ml_stack_nor_celery(tmp_path):
    code = "import sys, deploy.wsgi, deploy.urls; print(*sys.modules)"
    env = environment(tmp_path, DJANGO_SETTINGS_MODULE="deploy.settings")
    loaded = set(subprocess.check_output([sys.executable, "-c", code], env=env, text=True).split())
    assert "clinic.patients.chart.views" in loaded
    assert not loaded & {"celery", "numpy", "pandas", "plotly", "sklearn"}


@pytest.mark.parametrize("name", ["DATABASE_URL", "REDIS_URL", "EMAIL_URL", "CEPHALOG_URL"])
def test_a_malformed_setting_is_named(tmp_path, name):
    result = manage(environment(tmp_path, **{name: "clinic.example.org"}), "migrate")
    assert result.stderr.startswith(f"{name} must start with")


@pytest.mark.parametrize("address", ["sqlite:///{}/missing/file", "postgres://127.0.0.1"])
def test_a_bad_database_address_gives_one_line(tmp_path, address):
    result = manage(environment(tmp_path, DATABASE_URL=address.format(tmp_path)), "migrate")
    (line,) = result.stderr.splitlines()
    assert (result.returncode, "cannot be used" in line) == (1, True)


def test_create_clinic_says_when_it_makes_a_database(tmp_path):
    path, env = str(tmp_path / "cephalog.sqlite3"), environment(tmp_path)
    assert [path in manage(env, "create_clinic", slug).stdout for slug in "ab"] == [True, False]


def test_help_lists_cephalogs_commands_and_points_away_from_djangos(tmp_path):
    listed = set(manage(environment(tmp_path), "--help").stdout.split())
    assert {"serve", "study", "migrate"} <= listed
    assert "flush" not in listed
    assert "`create_clinic`" in manage(environment(tmp_path), "createsuperuser").stderr


@pytest.mark.parametrize("command", ["serve", "demo", "web", "worker", "scheduler"])
def test_on_windows_serving_stops_with_the_supported_systems(tmp_path, command):
    code = """
import runpy, sys
sys.platform = "win32"
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "resource", "termios", "uvloop"]))
runpy.run_path("manage.py", run_name="__main__")
"""
    line, env = [sys.executable, "-c", code, command], environment(tmp_path)
    result = subprocess.run(line, env=env, capture_output=True, text=True, timeout=60)
    (message,) = result.stderr.splitlines()
    assert (result.returncode, "Linux and macOS" in message) == (1, True)
    assert not list(tmp_path.iterdir())
