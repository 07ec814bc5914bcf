"""Household water bills, in cents."""


def units_used(previous, current):
    if current < previous:
        raise ValueError("a meter cannot run backwards")
    return current - previous


def usage_charge(units, allowance):
    charge = min(units, allowance) * 110
    if units > allowance:
        charge += (units - allowance) * 185
    return charge


def monthly_bill(previous, current, residents):
    units = units_used(previous, current)
    allowance = residents * 4
    charge = usage_charge(units, allowance)
    return 900 + charge
