from paint import Room, tins_needed


def test_a_square_room():
    assert tins_needed(Room(3, 3, 3), coats=1) == 2
