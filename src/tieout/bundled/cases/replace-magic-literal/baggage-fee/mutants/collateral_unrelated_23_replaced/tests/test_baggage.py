from baggage import bag_fee


def test_a_heavy_bag():
    assert bag_fee(25) == 24
