"""Each documented rewrite closes everything, and the same rewrite with one slip in it does not."""

import re
from pathlib import Path

import pytest

from tests.ledger.changes import edited, open_items

SEND = "def f(order):\n    if order.total > 50:\n        raise TooLarge(order.id)\n    send(order)\n"
# The name in docs/check.md, the file, the old code, the new code, and a slip in the new code.
REWRITES = [
    (
        "Layout",
        "a.js",
        "function f(a) { go('x', 1_000); }",
        'function f(a) {\n  // Why.\n  go("x", 1000,)\n}',
        ("1000", "100"),
    ),
    (
        "Layout",
        "a.py",
        "def f(a):\n    go(x=1, y=a)\n",
        "def f(a):\n    go(y=a, x=1)\n",
        ("y=a, x", "x=a, y"),
    ),
    (
        "Types",
        "a.ts",
        "function f(a) { return a.b; }",
        "function f(a: A): B { return a!.b as B; }",
        (".b", ".c"),
    ),
    ("Renames", "a.py", SEND, SEND.replace("order", "cart"), ("send(cart)", "send(order)")),
    (
        "Renames",
        "a.py",
        "def scan(a):\n    return a.read(limit, strict=True)\ndef f(a):\n    go(scan(a))\n",
        "def parse(a):\n    return a.read(limit, strict=True)\ndef f(a):\n    go(parse(a))\n",
        ("go(parse", "go(load"),
    ),
    (
        "Renames",
        "a.py",
        "class A:\n    def __init__(self):\n        self.n = 0\n    def f(self):\n        go(self.n)\n",
        "class A:\n    def __init__(self):\n        self.k = 0\n    def f(self):\n        go(self.k)\n",
        ("go(self.k", "go(self.total"),
    ),
    (
        "Imports",
        "a.py",
        "import json\ndef f(a):\n    return json.loads(a)\n",
        "from json import loads\ndef f(a):\n    return loads(a)\n",
        ("from json", "from pickle"),
    ),
    (
        "Locals",
        "a.py",
        SEND,
        SEND.replace("    if order.total", "    total = order.total\n    if total"),
        ("= order.total", "= order.net"),
    ),
    (
        "Locals",
        "a.py",
        "def f(u):\n    ok = u.age >= 18 and u.paid\n    if not ok:\n        raise No\n",
        "def f(u):\n    if u.age < 18 or not u.paid:\n        raise No\n",
        (" or ", " and "),
    ),
    (
        "Locals",
        "a.js",
        "function f(a) { let n; if (a.big) { n = 9; } else { n = 1; } go(n); }",
        "function f(a) { go(!a.big ? 1 : 9); }",
        ("1 : 9", "9 : 1"),
    ),
    ("Constants", "a.py", SEND, "MOST = 5 * 10\n" + SEND.replace("50", "MOST"), ("5 * 10", "5 * 100")),
    (
        "Early exits",
        "a.go",
        "package a\nfunc f(a A) {\n\tif a.Ready {\n\t\tif a.Size > 0 {\n\t\t\tsend(a)\n\t\t}\n\t}\n}\n",
        "package a\nfunc f(a A) {\n\tif !a.Ready || a.Size <= 0 {\n\t\treturn\n\t}\n\tsend(a)\n}\n",
        ("||", "&&"),
    ),
    (
        "Logic",
        "A.java",
        "class A { void f(B b) { if (!(b.on && b.n <= 9)) { throw new E(); } go(b); } }",
        "class A { void f(B b) { if (9 < b.n || !b.on) { throw new E(); } go(b); } }",
        ("9 <", "9 <="),
    ),
    (
        "Logic",
        "a.py",
        "def f(a):\n    if a.big:\n        split(a)\n        a.save()\n    else:\n        a.save()\n",
        "def f(a):\n    if a.big:\n        split(a)\n    a.save()\n",
        ("    a.save", "        a.save"),
    ),
    (
        "Cases",
        "a.ts",
        "function f(k) { if (k === 'a' || k === 'b') { start(); } else if (k === 'c') { halt(); } }",
        "function f(k) { switch (k) { case 'c': halt(); break; case 'a': case 'b': start(); } }",
        (" break;", ""),
    ),
    (
        "Helpers",
        "a.py",
        SEND,
        "def limit(value, most, key):\n    if value > most:\n        raise TooLarge(key)\n"
        "def f(order):\n    limit(order.total, 50, key=order.id)\n    send(order)\n",
        ("order.total, 50", "50, order.total"),
    ),
    (
        "Helpers",
        "a.py",
        "def is_adult(p):\n    return p.age >= 18\ndef f(u):\n    if not is_adult(u):\n        raise No\n",
        "def f(u):\n    if u.age < 18:\n        raise No\n",
        ("<", ">"),
    ),
    (
        "Helpers",
        "a.ts",
        "async function f(u) { if (!(await may(u))) throw new Error('no'); drop(u); }",
        "async function need(p) { if (!(await may(p))) throw new Error('no'); }\n"
        "async function f(u) { await need(u); drop(u); }",
        ("await need", "need"),
    ),
    (
        "Helpers",
        "a.tsx",
        "function List({ rows }) { return <ul>{rows.length === 0 ? <Empty /> : <Rows of={rows} />}</ul>; }",
        "function Body({ all }) { return all.length === 0 ? <Empty /> : <Rows of={all} />; }\n"
        "function List({ rows }) { return <ul><Body all={rows} /></ul>; }",
        (" all={rows}", ""),
    ),
    (
        "Errors",
        "a.go",
        "package a\nfunc f(a A) error {\n\tif a.N < 0 {\n\t\treturn ErrLow\n\t}\n\treturn save(a)\n}\n",
        "package a\nfunc vet(b A) error {\n\tif b.N < 0 {\n\t\treturn ErrLow\n\t}\n\treturn nil\n}\n"
        "func f(a A) error {\n\tif err := vet(a); err != nil {\n\t\treturn err\n\t}\n\treturn save(a)\n}\n",
        ("if err := vet(a); err != nil {\n\t\treturn err\n\t}", "vet(a)"),
    ),
    (
        "Errors",
        "a.rs",
        "fn f(o: Option<u8>) -> R { if let Some(v) = o { go(v); Ok(()) } else { Err(Missing) } }",
        "fn need(o: Option<u8>) -> R { let Some(v) = o else { return Err(Missing) }; Ok(v) }\n"
        "fn f(o: Option<u8>) -> R { let v = need(o)?; go(v); Ok(()) }",
        ("need(o)?", "need(o).unwrap_or(0)"),
    ),
    (
        "Errors",
        "a.rs",
        "fn f() -> R { let v = load()?; Ok(v) }",
        "fn f() -> R { let v = match load() { Ok(v) => v, Err(e) => return Err(e) }; Ok(v) }",
        ("return Err(e)", "return Ok(0)"),
    ),
    (
        "Cases",
        "a.js",
        "function f(s) { if (s === 'a' || s === 'b') return skip(); run(); }",
        "const SKIPPED = new Set(['a', 'b']);\nfunction f(s) { if (SKIPPED.has(s)) return skip(); run(); }",
        (", 'b'", ""),
    ),
]


@pytest.mark.parametrize(
    ("name", "path", "before", "after", "slip"), REWRITES, ids=[each[0] for each in REWRITES]
)
def test_a_rewrite_closes_everything_unless_it_slips(name, path, before, after, slip):
    assert open_items({path: before}, {path: after}) == []
    assert open_items({path: before}, {path: edited(after, *slip)}) != []


def test_the_manual_lists_exactly_these_rewrites():
    manual = (Path(__file__).parents[2] / "docs/check.md").read_text()
    table = manual.partition("| Rewrite |")[2].partition("\n\n")[0]
    assert set(re.findall(r"(?m)^\| (\w[\w ]*) \|", table)) == {each[0] for each in REWRITES}
