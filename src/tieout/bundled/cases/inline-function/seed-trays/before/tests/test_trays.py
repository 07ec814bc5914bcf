from trays import trays_needed


def test_a_part_tray_counts():
    assert trays_needed(50, 4, 6) == 3
