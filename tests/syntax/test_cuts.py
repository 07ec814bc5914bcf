"""Each kind of cut, as the code reads afterwards."""

import pytest

from tieout.syntax.cuts import cuts
from tieout.syntax.source import parse

FRAMES = {
    "py": "def f(a, b):\n    %s\n",
    "ts": "function f(a, b) {\n  %s\n}\n",
    "go": "package p\nfunc f(a int) error {\n  %s\n  return nil\n}\n",
    "rs": "fn f(a: i32) -> i32 {\n  %s\n  a\n}\n",
    "java": "class A { void f(int a) {\n  %s\n} }\n",
}
CASES = [
    ("py", "if a < 0: raise E", "if (False and (a < 0)): raise E"),
    ("py", "if a is not None: g()", "if (True or (a is not None)): g()"),
    ("py", "if (a or b) and c: g()", "if (a or (False and (b))) and c: g()"),
    ("py", "assert a, 'no'\n    g()", "g()"),
    ("py", "return (a or b) and c", "return (a or b)"),
    ("py", "g(a, strict=True)", "g(a)"),
    ("py", "g(a, strict=True, b=2)", "g(a, b=2)"),
    ("py", "g(a)", "if False: g(a)"),
    ("py", "b = g(a)", "b = None"),
    ("py", "b = escape(a)", "b = a"),
    ("py", "b = a.strip()", "b = a"),
    ("py", "try: g()\n    except E as e: h()", "try: g()\n    except (): raise"),
    ("py", "try: g()\n    except (A, B): h()", "try: g()\n    except (A): h()"),
    ("py", "@login\n    def g(): pass", "def g(): pass"),
    ("py", "match a:\n     case 1:\n      g()\n     case _:\n      h()", "match a:\n     case _:\n      h()"),
    ("ts", "if (a && ok(b)) { g(); }", "if (a && (true || (ok(b)))) { g(); }"),
    ("ts", "await g(a);", "if (false) { await g(a); };"),
    ("ts", "g({ a, secure: true });", "g({ a });"),
    ("ts", "const c = a ?? 5;", "const c = a;"),
    ("ts", "try { g(); } catch { h(); }", "try { g(); } catch (passed) { throw passed; }"),
    ("ts", "switch (a) {\ncase 1:\ng();\nbreak;\ndefault:\nh();\n}", "switch (a) {\ndefault:\nh();\n}"),
    (
        "go",
        "if err := g(); err != nil { return err }",
        "if err := g(); (false && (err != nil)) { return err }",
    ),
    (
        "go",
        "v, err := g()\nif err != nil { return err }",
        "v, err := g()\nif (false && (err != nil)) { return err }",
    ),
    ("go", "defer g()", "if (false) { defer g(); }"),
    ("rs", "assert_eq!(a, 1);\n  g();", "g();"),
    ("rs", "if let Some(b) = g(a) { return b; }\n  g();", "g();"),
    ("rs", "check(a)?;", "if false { check(a)?; };"),
    ("java", "if (a < 0) throw new E();", "if ((false && (a < 0))) throw new E();"),
]


@pytest.mark.parametrize(("suffix", "code", "expected"), CASES)
def test_a_cut(suffix, code, expected):
    file = parse(f"a.{suffix}", (FRAMES[suffix] % code).encode())
    made = [cut.apply(file.source).decode().split() for cut in cuts(file, 0, len(file.source))]
    assert (FRAMES[suffix] % expected).split() in made


@pytest.mark.parametrize(("body", "losses"), [("raise E", ["false"]), ("return b", ["false", "true"])])
def test_only_a_guard_that_raises_is_lost_in_one_direction(body, losses):
    file = parse("a.py", (FRAMES["py"] % f"if a: {body}").encode())
    found = [cut for cut in cuts(file, 0, len(file.source)) if cut.kind == "condition"]
    assert [cut.description.split()[-1] for cut in found] == losses
