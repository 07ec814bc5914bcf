"""Waivers written with the ids that version 0.1 printed. Every id here is one that it printed."""

import pytest

from tieout.checking.run import check_trees
from tieout.evidence import Waiver
from tieout.trees import Memory

GUARD = '    if not user.is_active or user.is_banned:\n        raise PermissionError("no")\n'
LIMIT = '    if len(cart.items) > 50:\n        raise ValueError("too many")\n'
PYTHON = (
    f"def buy(cart, user, store):\n    store.open()\n{GUARD}{LIMIT}"
    "    store.reserve(cart, exclusive=True)\n    store.close()\n"
)
SCRIPT = """class Shop {
  async buy(cart) {
    this.open(cart);
    switch (cart.kind) {
      case "gift":
        throw new Error("no gifts");
      case "card":
        return this.charge(cart);
    }
    this.paid = true;
    await this.save(cart, { force: true });
  }
}
"""
CHECKED = "\tif err := s.Reserve(c); err != nil {\n\t\treturn err\n\t}\n"
GO = (
    f"package a\nfunc (s *Shop) Buy(c *Cart) error {{\n\ts.Open(c)\n{CHECKED}\ts.Close(c)\n\treturn nil\n}}\n"
)
RUST = "fn buy(c: &Cart) -> Result<()> {\n    open(c);\n    validate(c)?;\n    close(c);\n    Ok(())\n}\n"
JAVA = """class Shop {
  void buy(Cart c) {
    open(c);
    if (c.size() >= 50) throw new TooMany();
    close(c);
  }
}
"""
CASES = {
    "a guard": ("a.py", PYTHON, GUARD, "", ["c93c0cc8"]),
    "an operand": ("a.py", PYTHON, " or user.is_banned", "", ["60156fc2"]),
    "two guards": ("a.py", PYTHON, GUARD + LIMIT, "", ["c93c0cc8", "2d91c6b8"]),
    "an argument": ("a.py", PYTHON, ", exclusive=True", "", ["61a0c23a"]),
    "a call": ("a.py", PYTHON, "    store.reserve(cart, exclusive=True)\n", "", ["dd941064"]),
    "a case": (
        "a.ts",
        SCRIPT,
        '      case "gift":\n        throw new Error("no gifts");\n',
        "",
        ["898ca04a"],
    ),
    "a reset": ("a.ts", SCRIPT, "    this.paid = true;\n", "", ["d6c910b1"]),
    "an awaited call": ("a.ts", SCRIPT, "    await this.save(cart, { force: true });\n", "", ["2ba932fc"]),
    "a checked call": ("a.go", GO, CHECKED, "", ["41588e6f"]),
    "a question mark": ("a.rs", RUST, "    validate(c)?;\n", "", ["d721b8ee"]),
    "a boundary": ("A.java", JAVA, ">= 50", "> 50", ["db1280ee"]),
    "a retired function": (
        "a.py",
        PYTHON + "def old(n):\n    assert n > 1\n",
        "def old(n):\n    assert n > 1\n",
        "",
        ["985e9e44"],
    ),
}


def check(case, ids, reason="meant"):
    path, source, old, new, _ = CASES[case]
    base, head = (Memory({path: text.encode()}) for text in (source, source.replace(old, new)))
    return check_trees(
        base, head, accepted=[Waiver(key, reason, "a review", self_added=False) for key in ids]
    )


@pytest.mark.parametrize("case", CASES)
def test_a_released_id_still_waives_its_loss(case):
    result = check(case, CASES[case][-1])
    assert result.findings
    assert [finding.message for finding in result.findings if not finding.waiver] == []
    assert (result.verdict, result.ignored_waivers) == ("pass", ())


@pytest.mark.parametrize(
    ("case", "waived"),
    [("a guard", "an operand"), ("a call", "an argument"), ("two guards", "a guard"), ("a call", "a guard")],
)
def test_it_waives_nothing_larger_and_nothing_else(case, waived):
    assert not all(finding.waiver for finding in check(case, CASES[waived][-1]).findings)


def test_its_part_of_a_larger_finding_is_waived_and_the_rest_is_not():
    assert len(check("two guards", []).findings) == 1
    result = check("two guards", CASES["a guard"][-1])
    shown = {finding.before.line: finding.waiver and finding.waiver.id for finding in result.findings}
    assert (shown, result.verdict, result.ignored_waivers) == ({3: "c93c0cc8", 5: None}, "fail", ())
    assert check("two guards", ["c93c0cc8", result.alarms[0].id]).verdict == "pass"


def test_it_needs_a_reason_like_any_other():
    result = check("a guard", CASES["a guard"][-1], reason="")
    assert not any(finding.waiver for finding in result.findings)
    assert [why for _, why in result.ignored_waivers] == ["it gives no reason"]
