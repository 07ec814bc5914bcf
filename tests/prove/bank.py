"""A small project that loses one guard."""

import sys

PYTEST = f"{sys.executable} -m pytest -q -p no:cacheprovider"
GUARD = '    if amount <= 0:\n        raise ValueError("amount must be positive")\n'
WHOLE = f"""def withdraw(balance, amount):
{GUARD}    if amount > balance:
        raise ValueError("insufficient funds")
    return balance - amount
"""
LOST = WHOLE.replace(GUARD, "")
# The guard survives where no comparison of the text can find it.
DISGUISED = LOST.replace("def withdraw", "@positive\ndef withdraw").replace(
    "@positive", "from policy import positive\n\n\n@positive"
)
POLICY = """RULES = {"amount must be positive": (0).__ge__}


def positive(function):
    def checked(*values):
        for complaint in [text for text, broken in RULES.items() if broken(values[1])]:
            raise ValueError(complaint)
        return function(*values)

    return checked
"""
HEADER = "import pytest\nfrom bank import withdraw\n\n\n"
VALID = "def test_pays():\n    assert withdraw(10, 3) == 7\n"
NEGATIVE = (
    'def test_negative():\n    with pytest.raises(ValueError, match="positive"):\n        withdraw(10, -1)\n'
)
WITNESS = HEADER + NEGATIVE
PROJECT = {"bank.py": WHOLE, "tests/test_bank.py": HEADER + VALID, ".gitignore": "__pycache__/\n"}
