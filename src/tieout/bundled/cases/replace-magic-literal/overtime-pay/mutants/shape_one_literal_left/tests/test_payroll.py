from payroll import weekly_pay


def test_a_standard_week():
    assert weekly_pay(40, 20, "hourly") == 800
