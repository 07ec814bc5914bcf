import pytest
from loans import renew


@pytest.mark.parametrize(
    ("reserved", "renewals", "today", "outcome"),
    [
        (False, 2, 107, "renewed"),
        (False, 2, 108, "too late"),
        (False, 3, 100, "limit reached"),
        (False, 3, 108, "limit reached"),
        (True, 0, 100, "reserved"),
        (True, 3, 108, "reserved"),
    ],
)
def test_the_first_obstacle_is_named(reserved, renewals, today, outcome):
    assert renew({"reserved": reserved, "renewals": renewals, "due": 100}, today) == outcome
