"""Weekly pay."""

STANDARD_HOURS = 40
OVERTIME_RATE = 1.5
EXEMPT_GRADE = "salaried"


def weekly_pay(hours, rate, grade):
    if grade == EXEMPT_GRADE:
        return 40 * rate
    overtime = max(hours - STANDARD_HOURS, 0)
    return (hours - overtime) * rate + overtime * rate * OVERTIME_RATE


def payslip(name, amount):
    return f"{name}: {amount:.2f}"
