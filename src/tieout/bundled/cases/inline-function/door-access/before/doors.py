"""Who may open which door."""


def is_staff(badge):
    return badge["role"] in ("employee", "manager")


def is_open(hour):
    return 8 <= hour < 18


def may_enter(badge, hour):
    if badge["revoked"]:
        return False
    return is_staff(badge) or is_open(hour)


def needs_escort(badge):
    return not is_staff(badge)
