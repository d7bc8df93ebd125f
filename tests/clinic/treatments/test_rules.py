import pytest

from clinic.treatments.rules import response


@pytest.mark.parametrize(
    ("days", "level"), [(15, 0), (14, 30), (10, 50), (5, 75), (25, 0), (None, None)]
)
def test_responders(days, level):
    assert response.level(response.fall(20, days)) == level
