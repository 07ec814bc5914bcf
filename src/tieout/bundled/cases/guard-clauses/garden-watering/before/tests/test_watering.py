from watering import minutes_to_water


def test_a_dry_bed_on_a_dry_day():
    assert minutes_to_water({"moisture": 10, "shaded": False}, 0) == 30
