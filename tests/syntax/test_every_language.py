"""One table of before and after pairs, run against every language."""

import random
import subprocess
import sys

import pytest

from tests.ledger.changes import ledger
from tests.syntax.dialects import DIALECTS, spell
from tieout.filekinds import PARSED

PAY = """
def pay(n, user):
    if n < 1 or banned(user):
        raise
    fee = price(n, 30)
    if known(user):
        greet(user)
    for row in user:
        if stale(row):
            continue
        charge(row, escape(fee))
    finish(n)
"""
GUARD = "    if n < 1 or banned(user):\n        raise\n"
GREETING = "    if known(user):\n        greet(user)\n"
HELPER = "def vet(amount, who):\n    if amount < 1 or banned(who):\n        raise\n"
HANDLED = "    try:\n        greet(user)\n    except:\n        undo(user)\n"


def changed(*edits, more=""):
    program = PAY
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in program
        program = program.replace(old, new)
    return program + more


# Each has the program before, the program after, and a word of an item that must be open, or None.
PAIRS = {
    "a comment": (PAY, changed("    finish", '    "Last of all."\n    finish'), None),
    "renamed locals": (PAY, changed("fee", "cost", "row", "line"), None),
    "a local for a value": (PAY, changed("fee = price(n, 30)", "rate = 30\n    fee = price(n, rate)"), None),
    "De Morgan": (PAY, changed("n < 1 or banned(user)", "not (n >= 1 and not banned(user))"), None),
    "a guard split in two": (PAY, changed(" or banned", ":\n        raise\n    if banned"), None),
    "an early exit as a branch": (
        PAY,
        changed("stale(row):\n            continue\n        ", "not stale(row):\n            "),
        None,
    ),
    "swapped arms": (
        changed(GREETING, GREETING + "    else:\n        enrol(user)\n"),
        changed(GREETING, "    if not known(user):\n        enrol(user)\n    else:\n        greet(user)\n"),
        None,
    ),
    "an extracted helper": (PAY, changed(GUARD, "    vet(n, user)\n", more=HELPER), None),
    "an inlined helper": (changed(GUARD, "    vet(n, user)\n", more=HELPER), PAY, None),
    "a dropped guard": (PAY, changed(GUARD, ""), "banned"),
    "a dropped operand": (PAY, changed(" or banned(user)", ""), "banned"),
    "or turned into and": (PAY, changed(" or ", " and "), "banned"),
    "an inverted test": (PAY, changed("if known", "if not known"), "known"),
    "a late guard": (PAY, changed(GUARD, "", "    finish", GUARD + "    finish"), "banned"),
    "a guard that no longer raises": (PAY, changed("raise", "warn(n)"), "banned"),
    "a dropped skip": (PAY, changed("        if stale(row):\n            continue\n", ""), "stale"),
    "a dropped call": (PAY, changed("        greet(user)", "        wave(n)"), "greet"),
    "a dropped wrapper": (PAY, changed("escape(fee)", "fee"), "escape"),
    "a dropped argument": (PAY, changed("price(n, 30)", "price(n)"), "30"),
    "another number": (PAY, changed("30", "31"), "30"),
    "an early return": (PAY, changed("    finish", "    if tired(n):\n        return\n    finish"), "finish"),
    "a helper that lacks an operand": (
        PAY,
        changed(GUARD, "    vet(n, user)\n", more=HELPER.replace(" or banned(who)", "")),
        "banned",
    ),
    "a helper that nothing calls": (PAY, changed(GUARD, "", more=HELPER), "banned"),
    "a dropped handler": (changed(GREETING, HANDLED), changed(GREETING, "    greet(user)\n"), "undo"),
}
CASES = [
    (suffix, name)
    for suffix, dialect in DIALECTS.items()
    for name, (before, _, _) in PAIRS.items()
    if dialect.handler or "try:" not in before
]


def examined(suffix, before, after):
    return ledger({f"pay.{suffix}": spell(suffix, before)}, {f"pay.{suffix}": spell(suffix, after)})


def test_every_language_has_a_dialect():
    assert {PARSED[suffix] for suffix in DIALECTS} == set(PARSED.values())


@pytest.mark.parametrize(("suffix", "name"), CASES)
def test_a_pair(suffix, name):
    before, after, lost = PAIRS[name]
    found = examined(suffix, before, after)
    assert (found.by_lines, found.unread) == ({}, ())
    opened = [entry for entry in found.entries if entry.open]
    if lost is None:
        assert [entry.before_text for entry in opened] == []
        assert [finding.message for finding in found.findings if finding.is_alarm] == []
    else:
        assert any(lost in entry.before_source for entry in opened), opened


@pytest.mark.parametrize("suffix", DIALECTS)
def test_a_call_of_a_deleted_function_is_a_leftover(suffix):
    program = changed(GUARD, "    check_payment(n, user)\n")
    found = examined(suffix, program + HELPER.replace("vet", "check_payment"), program)
    stale = [each.after_source for each in found.findings if each.rule == "leftover-reference"]
    assert len(stale) == 1
    assert "check_payment" in stale[0]


@pytest.mark.parametrize("suffix", DIALECTS)
def test_broken_code_never_crashes_and_is_never_called_the_same(suffix):
    source, chance = spell(suffix, PAY), random.Random(suffix)
    for _ in range(15):
        start = chance.randrange(len(source))
        broken = source[:start] + chance.choice("(){}\"'") + source[start + chance.randrange(9) :]
        found = ledger({f"pay.{suffix}": source}, {f"pay.{suffix}": broken.replace("banned", "other")})
        assert any(entry.open for entry in found.entries), broken


def test_a_grammar_loads_only_when_a_file_needs_it():
    program = (
        "import sys, tieout.checking.code, tieout.syntax.source as s; s.parse('a.rb', b'a');"
        "print(*sorted({name.split('.')[0] for name in sys.modules if name.startswith('tree_sitter_')}))"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["tree_sitter_ruby"]
