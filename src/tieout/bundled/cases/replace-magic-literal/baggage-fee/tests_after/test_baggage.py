import pytest
from baggage import bag_fee, is_desk_open


@pytest.mark.parametrize(("kilos", "fee"), [(1, 0), (23, 0), (23.5, 6), (24, 12), (32, 108)])
def test_fees(kilos, fee):
    assert bag_fee(kilos) == fee


def test_freight():
    with pytest.raises(ValueError):
        bag_fee(32.5)


def test_the_desk_hours():
    assert [is_desk_open(hour) for hour in (4, 5, 22, 23)] == [False, True, True, False]
