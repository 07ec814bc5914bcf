"""What members are told."""


def reminder(loan):
    return f"{loan.book} is due on {loan.due}."
