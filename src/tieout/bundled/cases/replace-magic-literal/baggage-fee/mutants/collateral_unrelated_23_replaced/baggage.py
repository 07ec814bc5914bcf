"""Checked baggage."""

FREE_KILOS = 23
MAX_KILOS = 32
FEE_PER_KILO = 12


def bag_fee(kilos):
    if kilos > MAX_KILOS:
        raise ValueError("send it as freight")
    if kilos <= FREE_KILOS:
        return 0
    return (kilos - FREE_KILOS) * FEE_PER_KILO


def is_desk_open(hour):
    return 5 <= hour < FREE_KILOS
