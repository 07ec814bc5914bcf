"""Checked baggage."""


def bag_fee(kilos):
    if kilos > 32:
        raise ValueError("send it as freight")
    if kilos <= 23:
        return 0
    return (kilos - 23) * 12


def is_desk_open(hour):
    return 5 <= hour < 23
