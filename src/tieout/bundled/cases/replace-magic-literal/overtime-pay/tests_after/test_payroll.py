import pytest
from payroll import payslip, weekly_pay


@pytest.mark.parametrize(("hours", "pay"), [(0, 0), (39, 780), (40, 800), (41, 830), (50, 1100)])
def test_hourly_pay(hours, pay):
    assert weekly_pay(hours, 20, "hourly") == pay


@pytest.mark.parametrize("hours", [10, 40, 60])
def test_a_salary_does_not_depend_on_hours(hours):
    assert weekly_pay(hours, 20, "salaried") == 800


def test_payslip():
    assert payslip("Ada", 830) == "Ada: 830.00"
