"""A sprinkler's schedule."""


def base_minutes(zone):
    return 40 - zone["moisture"]


def minutes_to_water(zone, rain_mm):
    """How long to water a zone today, given the forecast."""
    if zone is not None:
        if zone["moisture"] < 30:
            if rain_mm < 5:
                minutes = base_minutes(zone)
                if zone["shaded"]:
                    minutes //= 2
                return minutes
            else:
                return 0
        else:
            return 0
    else:
        raise LookupError("no such zone")
