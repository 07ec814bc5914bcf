from water import monthly_bill


def test_a_small_bill():
    assert monthly_bill(100, 105, residents=2) == 1450
