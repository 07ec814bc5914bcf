"""Who may open which door."""


def is_open(hour):
    return 8 <= hour < 18


def may_enter(badge, hour):
    if badge["revoked"]:
        return False
    return badge["role"] in ("employee", "manager") or is_open(hour)


def needs_escort(badge):
    return badge["role"] not in ("employee", "manager")
