import pytest
from paint import Room, price, tins_needed, wall_area


def test_each_side_plays_its_own_part():
    assert wall_area(Room(5, 4, 2.5)) == 45
    assert wall_area(Room(height=2, width=3, length=7)) == 40


def test_two_coats_unless_told():
    assert [tins_needed(Room(5, 4, 2.5)), tins_needed(Room(5, 4, 2.5), 3)] == [4, 6]


@pytest.mark.parametrize("sides", [(0, 4, 2), (5, -1, 2), (5, 4, 0)])
def test_every_side_must_be_positive(sides):
    with pytest.raises(ValueError):
        wall_area(Room(*sides))


def test_the_bulk_price():
    assert [price(4), price(5)] == [72, 80]
