"""Library loans. Dates are day numbers."""


def days_overdue(loan, today):
    return max(today - loan["due"], 0)


def renew(loan, today):
    if not loan["reserved"]:
        if loan["renewals"] < 3:
            if days_overdue(loan, today) <= 7:
                outcome = "renewed"
            else:
                outcome = "too late"
        else:
            outcome = "limit reached"
    else:
        outcome = "reserved"
    return outcome
