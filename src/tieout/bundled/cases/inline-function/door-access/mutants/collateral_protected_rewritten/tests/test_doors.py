from doors import may_enter


def test_an_employee_may_enter_at_night():
    assert may_enter({"role": "employee", "revoked": False}, 23)
