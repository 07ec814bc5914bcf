import pytest
from recipes import adjust_oven, scale_amount, shopping_list


def test_amounts_keep_one_decimal():
    assert scale_amount(100, 3, 1) == 33.3
    assert shopping_list({"rice": 300, "salt": 5}, 4, 6) == {"rice": 450, "salt": 7.5}


@pytest.mark.parametrize("serves", [0, -2])
def test_a_recipe_must_serve_someone(serves):
    with pytest.raises(ValueError):
        scale_amount(1, serves, 2)


def test_the_oven_is_as_it_was():
    assert (adjust_oven(200, True), adjust_oven(200, False)) == (180, 200)
