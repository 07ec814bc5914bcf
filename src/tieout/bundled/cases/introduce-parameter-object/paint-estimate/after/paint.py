"""How much paint a room takes."""

import math
from dataclasses import dataclass


@dataclass
class Room:
    length: float
    width: float
    height: float


def wall_area(room):
    if min(room.length, room.width, room.height) <= 0:
        raise ValueError("a room needs three positive sides")
    return 2 * (room.length + room.width) * room.height


def tins_needed(room, coats=2):
    return math.ceil(wall_area(room) * coats / 25)


def price(tins):
    return tins * 18 if tins < 5 else tins * 16
