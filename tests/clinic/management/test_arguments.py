import pytest
from django.core.management import CommandError

from diary.models import Clinic
from tests.commands import command


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("create_clinic north", "already exists"),
        ("create_clinic a/b", "valid “slug”"),
        ("create_clinic b --timezone Mars", "Mars"),
        ("create_clinic b --admin-email nobody", "nobody"),
        ("retrain --clinic south", "no clinic “south”. Known: north"),
        ("import_diaries absent.csv --clinic north", "No such file"),
        ("import_diaries absent.csv --clinic north --last-day 2031-01-01", "future"),
    ],
)
def test_bad_arguments_name_the_cause(clinic, arguments, message):
    with pytest.raises(CommandError, match=message):
        command(*arguments.split())
    assert Clinic.objects.count() == 1
