"""A waiver covers what was shown when it was written, and nothing larger."""

import re
from textwrap import indent

import pytest

import tieout
from tieout.checking.run import check_trees
from tieout.evidence import Waiver
from tieout.trees import Memory

OPEN = "    store.open()\n"
GUARD = '    if not user.is_active or user.is_banned:\n        raise PermissionError("no")\n'
LIMIT = '    if len(cart.items) > MOST:\n        raise ValueError("too many")\n'
CHARGE = "    store.charge(user, cart.total, retries=2)\n"
SOURCE = f"MOST = 50\n\ndef buy(cart, user, store):\n{OPEN}{GUARD}{LIMIT}{CHARGE}    store.close()\n"


def under(test, code):
    return code, f"    if {test}:\n{indent(code, '    ')}"


def check(old, new, waived=()):
    base, head = (Memory({path: text.encode() for path, text in side.items()}) for side in (old, new))
    accepted = [Waiver(finding.id, "meant", "a review", self_added=False) for finding in waived]
    return check_trees(base, head, intent="refactor", accepted=accepted)


def edited(path, edit, waived=()):
    return check({path: SOURCE}, {path: SOURCE.replace(*edit)}, waived)


GROWN = {
    "an operand, then its guard": ((" or user.is_banned", ""), (GUARD, "")),
    "a guard, then its neighbour too": ((GUARD, ""), (GUARD + LIMIT, "")),
    "an argument, then its call": ((", retries=2", ""), (CHARGE, "")),
    "a constant, then another value": (("= 50", "= 51"), ("= 50", "= 5000")),
    "a boundary, then the sign": (("> MOST", ">= MOST"), ("> MOST", "< MOST")),
    "a condition on a call, then another": (under("cart.total", CHARGE), under("user.is_nobody", CHARGE)),
    "a condition on a guard, then two": (
        under("cart.is_new", GUARD),
        under("cart.is_new and cart.odd", GUARD),
    ),
}
GROWN_IN_MEANING = {
    "an early exit, then a wider one": tuple(
        (OPEN, f"{OPEN}    if {test}:\n        return\n") for test in ("user.is_staff", "user")
    ),
    "a new value, then another": tuple((OPEN, f"{OPEN}    cart = {it}\n") for it in ("cart.copy()", "None")),
}


@pytest.mark.parametrize(
    ("path", "case"),
    [*(("a.py", case) for case in GROWN | GROWN_IN_MEANING), *(("a.nim", case) for case in GROWN)],
)
def test_a_waiver_does_not_stretch(path, case):
    first, later = (GROWN | GROWN_IN_MEANING)[case]
    shown = edited(path, first)
    assert shown.verdict != "pass"
    assert edited(path, first, shown.findings).verdict == "pass"
    assert edited(path, later, shown.findings).verdict != "pass"


@pytest.mark.parametrize("case", GROWN | GROWN_IN_MEANING)
def test_a_waiver_holds_when_lines_shift(case):
    edit, start = (GROWN | GROWN_IN_MEANING)[case][0], "def first():\n    pass\n\n"
    old, new = {"a.py": start + SOURCE}, {"a.py": start * 2 + SOURCE.replace(*edit)}
    assert check(old, new, edited("a.py", edit).findings).verdict == "pass"


def test_a_waiver_of_one_cause_covers_its_members_and_no_more():
    def views(undecorated):
        listed = (
            f"{'@login_required' * (n >= undecorated)}\ndef view_{n}(a):\n    show(a, {n})\n"
            for n in range(6)
        )
        return {"views.py": "\n".join(listed)}

    (cause,) = check(views(0), views(5)).findings
    result = check(views(0), views(5), [cause])
    assert (result.verdict, [entry.status for entry in result.ledger if entry.open]) == (
        "pass",
        ["waived"] * 5,
    )
    assert check(views(0), views(6), [cause]).verdict != "pass"


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_an_open_line_is_shown_and_offered_however_low_it_ranks(repo, cli, form):
    def files(limit):
        found = {f"m{n}.py": f"def f{n}(a):\n    assert a.part_{n} > {limit + n}\n" for n in range(5)}
        return found | {"run.nim": f'echo("step {limit} of many")\n'}

    repo.commit(files(10))
    repo.write(files(20))
    result = tieout.check(repo=repo.path, intent="change")
    (line,) = result.blocking
    assert (line.before.path, line in result.findings[:3]) == ("run.nim", False)
    assert [part.verdict for part in result.examined[:3]] == ["unknown", "pass", "pass"]
    report = cli("check", "--intent", "change", "--repo", repo.path, "--format", form).out
    assert re.search(rf"run\.nim.*compared by lines.*\n  .*step 10.*{line.id}", report)
    assert f"tieout waive {line.id} --reason" in report


def test_waiving_what_a_refactor_shows_reaches_a_pass(repo, cli):
    def files(limit):
        found = {f"m{n}.py": f"def f{n}(a):\n    return a.part_{n} * {limit + n}\n" for n in range(5)}
        return found | {"run.nim": f"discard wait({limit})\n"}

    repo.commit(files(10) | {"a.py": SOURCE})
    repo.write(files(20) | {"a.py": SOURCE.replace(GUARD, "")})
    for _ in range(4):
        shown = cli("check", "--intent", "refactor", "--repo", repo.path)
        if offered := re.search(r'"tieout waive ([0-9a-f ]+) --reason', shown.out):
            assert shown.status in (1, 3)
            assert cli("waive", offered[1], "--reason", "meant", "--repo", repo.path).status == 0
    assert (shown.status, "ignored waiver" in shown.out) == (0, False)
