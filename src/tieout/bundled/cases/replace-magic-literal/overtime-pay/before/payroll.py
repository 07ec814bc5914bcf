"""Weekly pay."""


def weekly_pay(hours, rate, grade):
    if grade == "salaried":
        return 40 * rate
    overtime = max(hours - 40, 0)
    return (hours - overtime) * rate + overtime * rate * 1.5


def payslip(name, amount):
    return f"{name}: {amount:.2f}"
