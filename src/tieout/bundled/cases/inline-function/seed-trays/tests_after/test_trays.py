import pytest
from trays import empty_cells, label, trays_needed


@pytest.mark.parametrize(("seeds", "trays"), [(-30, 0), (0, 0), (1, 1), (24, 1), (25, 2)])
def test_trays(seeds, trays):
    assert trays_needed(seeds, 4, 6) == trays


@pytest.mark.parametrize(("seeds", "empty"), [(0, 0), (1, 23), (24, 0), (50, 22)])
def test_empty_cells(seeds, empty):
    assert empty_cells(seeds, 4, 6) == empty


def test_label():
    assert label("sweet basil", 9) == "Sweet Basil / week 9"
