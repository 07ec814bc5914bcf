"""A sprinkler's schedule."""


def base_minutes(zone):
    return 40 - zone["moisture"]


def minutes_to_water(zone, rain_mm):
    """How long to water a zone today, given the forecast."""
    if zone is None:
        raise LookupError("no such zone")
    if zone["moisture"] >= 30 or rain_mm >= 5:
        return 0
    minutes = base_minutes(zone)
    if zone["shaded"]:
        minutes //= 2
    return minutes
