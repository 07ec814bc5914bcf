"""How much paint a room takes."""

import math


def wall_area(length, width, height):
    if min(length, width, height) <= 0:
        raise ValueError("a room needs three positive sides")
    return 2 * (length + width) * height


def tins_needed(length, width, height, coats=2):
    return math.ceil(wall_area(length, width, height) * coats / 25)


def price(tins):
    return tins * 18 if tins < 5 else tins * 16
