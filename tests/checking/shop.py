"""One function with two guards, and the same function without the second."""

WHOLE = """\
def withdraw(account, amount):
    if amount <= 0:
        raise ValueError("not positive")
    if amount > account.balance:
        raise ValueError("insufficient funds")
    account.debit(amount)
"""
LOST = WHOLE.replace('    if amount > account.balance:\n        raise ValueError("insufficient funds")\n', "")
TOO_LARGE = "count = 1\n" * 250_000


def alarms(outcome):
    """The rule, path and line of each alarm of a JSON report."""
    found = (each for each in outcome.json["findings"] if each["severity"] != "note")
    return [(each["rule"], each["before"]["path"], each["before"]["line"]) for each in found]


def dropped(path="bank.py"):
    return [("check-dropped", path, 4)]
