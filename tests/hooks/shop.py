"""A small project whose tests do not notice when a guard goes."""

GUARD = '    if amount > balance:\n        raise ValueError("insufficient funds")\n'
FROZEN = '    if frozen:\n        raise PermissionError("the account is frozen")\n'
ORIGINAL = f"""\
def withdraw(balance, amount, frozen=False):
{FROZEN}    if amount <= 0:
        raise ValueError("the amount must be positive")
{GUARD}    rest = balance - amount
    return rest
"""
REPAIRED = ORIGINAL.replace("    rest = balance - amount\n    return rest\n", "    return balance - amount\n")
DROPPED = REPAIRED.replace(GUARD, "")
FILES = {
    "bank.py": ORIGINAL,
    "test_bank.py": "from bank import withdraw\n\n\ndef test_withdraw():\n    assert withdraw(5, 2) == 3\n",
}
