import pytest
from doors import may_enter, needs_escort


@pytest.mark.parametrize(("role", "staff"), [("employee", True), ("manager", True), ("visitor", False)])
def test_only_staff_come_and_go_alone(role, staff):
    badge = {"role": role, "revoked": False}
    assert may_enter(badge, 3) is staff
    assert needs_escort(badge) is not staff


@pytest.mark.parametrize(("hour", "allowed"), [(7, False), (8, True), (17, True), (18, False)])
def test_visiting_hours(hour, allowed):
    assert may_enter({"role": "visitor", "revoked": False}, hour) is allowed


def test_a_revoked_badge_opens_nothing():
    assert may_enter({"role": "manager", "revoked": True}, 12) is False
