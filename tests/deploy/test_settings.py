import pytest

from tests.servers import environment, manage


@pytest.mark.parametrize("name", ["DATABASE_URL", "REDIS_URL", "EMAIL_URL", "CEPHALOG_URL"])
def test_a_malformed_setting_is_named(tmp_path, name):
    result = manage(environment(tmp_path, **{name: "clinic.example.org"}), "migrate")
    assert result.stderr.startswith(f"{name} must start with")


@pytest.mark.parametrize("address", ["sqlite:///{}/missing/file", "postgres://127.0.0.1"])
def test_a_bad_database_address_gives_one_line(tmp_path, address):
    result = manage(environment(tmp_path, DATABASE_URL=address.format(tmp_path)), "migrate")
    (line,) = result.stderr.splitlines()
    assert (result.returncode, "cannot be used" in line) == (1, True)
