from recipes import scale_amount


def test_twice_the_guests_need_twice_the_flour():
    assert scale_amount(250, 4, 8) == 500
