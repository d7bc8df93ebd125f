import runpy

import pytest

from tests.servers import environment, manage


@pytest.fixture
def settings_for(monkeypatch):
    def load(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"CEPHALOG_{name}", value)
        return runpy.run_path("deploy/settings/security.py")

    return load


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variables", "report"),
    [
        ({"CEPHALOG_URL": "https://diary.invalid"}, "no issues (0 silenced)"),
        ({}, "no issues (4 silenced)"),
        ({"CEPHALOG_URL": "http://diary.invalid", "CEPHALOG_ALLOW_HTTP": "yes"}, "4 issues"),
    ],
)
def test_djangos_deployment_check(tmp_path, variables, report):
    result = manage(environment(tmp_path, **variables), "check", "--deploy")
    assert report in result.stdout + result.stderr


def test_plain_http_off_this_machine_is_refused(settings_for):
    with pytest.raises(SystemExit, match="must start with https"):
        settings_for(URL="http://diary.invalid")


def test_an_https_address_keeps_everything_on_https(db, client, settings, settings_for):
    for name, value in settings_for(URL="https://diary.invalid").items():
        if name.isupper():
            setattr(settings, name, value)
    host = {"Host": "diary.invalid"}
    assert (
        client.get("/accounts/login/", headers=host).url == "https://diary.invalid/accounts/login/"
    )
    reply = client.get("/accounts/login/", headers=host | {"X-Forwarded-Proto": "https"})
    assert reply.cookies["csrftoken"]["secure"]
    assert "max-age=31536000" in reply["Strict-Transport-Security"]


@pytest.mark.parametrize(
    ("site", "encoding"), [("same-origin", "gzip"), ("same-site", None), ("cross-site", None)]
)
def test_a_request_from_another_site_is_not_compressed(staff, site, encoding):
    headers = {"Accept-Encoding": "gzip", "Sec-Fetch-Site": site}
    assert staff.get("/clinic/north/patients/", headers=headers).get("Content-Encoding") == encoding
