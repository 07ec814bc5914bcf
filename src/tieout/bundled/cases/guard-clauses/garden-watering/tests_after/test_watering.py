import pytest
from watering import minutes_to_water


@pytest.mark.parametrize(
    ("moisture", "shaded", "rain_mm", "minutes"),
    [(29, False, 4, 11), (29, True, 4, 5), (30, False, 0, 0), (10, False, 5, 0), (35, True, 9, 0)],
)
def test_minutes(moisture, shaded, rain_mm, minutes):
    assert minutes_to_water({"moisture": moisture, "shaded": shaded}, rain_mm) == minutes


def test_an_unknown_zone_is_an_error_even_in_the_rain():
    with pytest.raises(LookupError):
        minutes_to_water(None, 20)
