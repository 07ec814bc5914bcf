"""What members are told."""

from loans import has_renewals_left


def reminder(loan):
    if not has_renewals_left(loan):
        return f"{loan.book} is due on {loan.due}, and cannot be renewed."
    return f"{loan.book} is due on {loan.due}."
