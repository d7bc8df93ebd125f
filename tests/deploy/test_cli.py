import subprocess
import sys

import pytest

from tests.servers import environment, manage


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
