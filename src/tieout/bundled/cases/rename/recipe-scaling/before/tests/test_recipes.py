from recipes import adj


def test_twice_the_guests_need_twice_the_flour():
    assert adj(250, 4, 8) == 500
