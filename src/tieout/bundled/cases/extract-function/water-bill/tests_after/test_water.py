import pytest
from water import monthly_bill, usage_charge


@pytest.mark.parametrize(("units", "cents"), [(0, 0), (7, 770), (8, 880), (9, 1065), (20, 3100)])
def test_each_tier(units, cents):
    assert usage_charge(units, 8) == cents
    assert monthly_bill(50, 50 + units, 2) == 900 + cents


def test_a_meter_cannot_run_backwards():
    with pytest.raises(ValueError):
        monthly_bill(10, 9, 1)
