"""Library loans. Dates are day numbers."""


def days_overdue(loan, today):
    return max(today - loan["due"], 0)


def renew(loan, today):
    if loan["reserved"]:
        return "reserved"
    if loan["renewals"] >= 3:
        return "limit reached"
    if days_overdue(loan, today) > 7:
        return "too late"
    return "renewed"
