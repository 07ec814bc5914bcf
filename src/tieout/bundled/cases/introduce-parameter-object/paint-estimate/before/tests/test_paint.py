from paint import tins_needed


def test_a_square_room():
    assert tins_needed(3, 3, 3, coats=1) == 2
