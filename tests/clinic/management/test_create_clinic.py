import re

import pytest

from tests.commands import command


@pytest.mark.django_db(transaction=True)
def test_create_clinic_invites_an_administrator(client, settings):
    settings.STAFF_NEED_SECOND_FACTOR = False
    output = command(
        "create_clinic", "east", "--name", "East Wing", "--admin-email", "a@example.org"
    )
    page = client.post(
        re.search(r"/join/\S+", output)[0],
        {"name": "A", "password": "a long enough phrase"},
        follow=True,
    )
    assert "East Wing" in page.text
    assert "Settings" in page.text
