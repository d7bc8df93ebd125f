import socket

import pytest

from tests.servers import environment, manage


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


@pytest.mark.slow
def test_create_clinic_says_when_it_makes_a_database(tmp_path):
    path, env = str(tmp_path / "cephalog.sqlite3"), environment(tmp_path)
    assert [path in manage(env, "create_clinic", slug).stdout for slug in "ab"] == [True, False]
