"""What only some languages can say."""

import pytest

from tests.ledger.changes import ledger, open_items

FRAMES = {
    "cs": "class A {\nint F(Order a, int b) {\n%s\n}\n}\n",
    "kt": "fun f(a: Order?, b: Int): Int {\n%s\n}\n",
    "rb": "def f(a, b)\n%s\nend\n",
    "php": "<?php\nfunction f($a, $b) {\n%s\n}\n",
    "sh": "f() {\n%s\necho done\n}\n",
}
SAME = [
    ("cs", "if (a == null) return 0; G();", "if (a is null) { return 0; } this.G();"),
    ("cs", "if (b == 1 || b == 2) G();", "if (b is 1 or 2) G();"),
    ("cs", "if (a.Total > 3) G();", "if (a.Total is > 3) G();"),
    ("cs", "if (a == null) throw new E(); G(a);", "var c = a ?? throw new E(); G(c);"),
    ("cs", 'if (a == null) throw new ArgumentNullException("a");', "ArgumentNullException.ThrowIfNull(a);"),
    ("cs", "switch (b) { case 1: return 5; default: return 6; }", "return b switch { 1 => 5, _ => 6 };"),
    ("cs", "var c = new Cart(b); G(c);", "Cart c = new(b); G(c);"),
    ("cs", "G();", "#region Work\nG();\n#endregion"),
    ("kt", "if (a == null) return 0\ng(a)", "val c = a ?: return 0\ng(c)"),
    ("kt", 'if (b <= 0) throw IllegalArgumentException("b")', 'require(b > 0) { "b" }'),
    ("kt", "if (b == 1) return 5\nreturn 6", "return when (b) {\n1 -> 5\nelse -> 6\n}"),
    ("kt", "if (!a.isPaid()) g()", "if (!(a.isPaid())) g()"),
    ("kt", 'g("to $b")', 'val c = b\ng("to ${c}")'),
    ("kt", "a.rows.map { it.total }", "a.rows.map { row -> row.total }"),
    ("kt", "return try { g() } catch (e: E) { 0 }", "try { return g() } catch (e: E) { return 0 }"),
    ("rb", "if a.paid?\n  ship(a)\nend", "return unless a.paid?\nship a"),
    ("rb", "return a.total()", "a.total"),
    ("rb", "raise E.new('no') if a == nil\nb", 'raise E, "no" if a.nil?\nb'),
    ("rb", "raise E unless a\nb", "a or raise E\nb"),
    ("rb", "while true\n  break if g\nend", "loop do\n  break if g\nend"),
    ("rb", "a.map { |row| row.total }", "a.map(&:total)"),
    ("rb", "a.map { |row| g(row) }", "a.map { g(_1) }"),
    ("rb", "g(:to => b)", "g to: b"),
    ("rb", "g(<<~A)\n  one\nA", "g(<<~B)\n      one\nB"),
    ("php", "if (is_null($a)) { return; } g(array(1));", "if ($a === NULL): return; endif; \\g([1]);"),
    ("php", "g('to ' . $b);", 'g("to {$b}");'),
    ("php", "if (!$a) { die(); } g();", "$a or die; g();"),
    ("php", "if ($a === null) { throw new E(); } g($a);", "if (null === $a) throw new E; g($a);"),
    ("sh", 'if [ ! -f "$a" ]; then exit 1; fi', "[[ -f ${a} ]] || exit 1"),
    ("sh", 'if [ -z "$a" ]; then g; fi', '[ "$a" = "" ] && g'),
    ("sh", 'g "one" "`h`"', 'g one "$(h)"'),
    ("sh", 'if [ "$a" = x ]; then g; fi', 'case "$a" in x) g ;; esac'),
]
DIFFERENT = [
    ("cs", "G<A>();", "G<B>();"),
    ("cs", "G(this);", "G();"),
    ("cs", "if (this == a) G();", "if (this is Order) G();"),
    ("cs", "a?.Pay();", "a.Pay();"),
    ("cs", "G();", "#if DEBUG\nG();\n#endif"),
    ("cs", "#if A\nG();\n#else\nH();\n#endif", "#if A\nG();\n#else\n#endif"),
    ("cs", "try { G(); } catch (E e) when (e.Soft) { }", "try { G(); } catch (E e) { }"),
    ("cs", "using var c = Open(); G(c);", "var c = Open(); G(c);"),
    ("cs", "G(new Cart { Safe = true });", "G(new Cart { });"),
    ("cs", "var c = 0; G(out c); H(c);", "var c = 0; G(out c); H(0);"),
    ("kt", "if (!a.isPaid()) g()", "if (a.isPaid()) g()"),
    ("kt", "g<A>(b)", "g<B>(b)"),
    ("kt", "a?.pay()", "a!!.pay()"),
    ("kt", 'g("to $a")', 'g("to $b")'),
    ("kt", "a.rows.forEach { if (it.bad) return 0 }", "a.rows.forEach { if (it.bad) return@forEach }"),
    ("kt", "val c = try { g() } catch (e: E) { 0 }\nh(c)", "val c = try { g() } catch (e: E) { 1 }\nh(c)"),
    ("rb", "a.save!", "a.save"),
    ("rb", "c = a.map(&:id)\nd = a.map(&:key)\ng(c, d)", "c = a.map(&:id)\nd = a.map(&:key)\ng(d, c)"),
    (
        "kt",
        "val c = a.map { g(it) }\nval d = a.map { h(it) }\ni(c)",
        "val c = a.map { g(it) }\nval d = a.map { h(it) }\ni(d)",
    ),
    ("rb", "a&.pay", "a.pay"),
    ("rb", "a.total", "a.total\nlog(b)"),
    ("rb", "g(a: 1)", "g('a' => 1)"),
    ("rb", "g(<<~A)\n  one\nA", "g(<<~A)\n  two\nA"),
    ("rb", "g(<<~A, <<~B)\n  one\nA\n  two\nB", "g(<<~A, <<~B)\n  one\nA\n  three\nB"),
    ("rb", "c = false\na.map { c = true }\nc", "c = false\na.map { d = true }\nc"),
    ("rb", "@a = b\nnil", "self.a = b\nnil"),
    ("php", "if ($a === $b) g();", "if ($a == $b) g();"),
    ("php", "g((int) $a);", "g($a);"),
    ("php", "global $c; $c = 1;", "global $c; $d = 1;"),
    ("php", "?><input required><?php", "?><input><?php"),
    ("php", "[, $c] = $a; g($c);", "[$c] = $a; g($c);"),
    ("sh", 'rm "$a"', "rm $a"),
    ("sh", "rm '*'", "rm *"),
    ("sh", "g || exit 1", "g || (exit 1)"),
    ("sh", "g || true", "g"),
    ("sh", "g 2>/dev/null", "g >/dev/null"),
    ("sh", 'g "${a%%]*}"', 'g "${a%%]?}"'),
    ("sh", "g $((10#$a + 0x$b))", "g $((10#$a + 0+$b))"),
    ("sh", 'g "${a:$b:1}"', 'g "${a:$c:1}"'),
    ("kt", "val c = g()\nset(b, c)", "val c = g()\nget(b, c)"),
    ("sh", "g &", "g"),
    ("sh", "mkdir a\ncd a", "cd a\nmkdir a"),
    ("sh", "export A=1", "A=1"),
    ("sh", "cat <<E || exit 1\none\nE\ng", "cat <<E || exit 1\none\nE"),
    ("sh", 'local a="$1"; shift; local b="$1"; g "$a"', 'local a="$1"; shift; local b="$1"; g "$b"'),
]


def opened(suffix, before, after):
    sides = ({f"a.{suffix}": (FRAMES[suffix] % each).encode()} for each in (before, after))
    found = ledger(*sides)
    assert found.by_lines == {}
    return [entry.before_text for entry in found.entries if entry.open]


@pytest.mark.parametrize(("suffix", "before", "after"), SAME)
def test_another_spelling_is_closed(suffix, before, after):
    assert opened(suffix, before, after) == []


@pytest.mark.parametrize(("suffix", "before", "after"), DIFFERENT)
def test_another_meaning_is_open(suffix, before, after):
    assert opened(suffix, before, after) != []


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("A.cs", "class A { void F() { G(3); } }", "class A { const int Most = 3; void F() { G(Most); } }"),
        (
            "a.rb",
            "def f(a)\n  g if a.paid && a.sent\nend\n",
            "def f(a)\n  g if done?(a)\nend\ndef done?(order)\n  order.paid && order.sent\nend\n",
        ),
        (
            "a.sh",
            'f() {\n  [ -d "$1" ] || exit 1\n  g\n}\n',
            'my::is-folder() {\n  [ -d "$1" ]\n}\nf() {\n  my::is-folder "$1" || exit 1\n  g\n}\n',
        ),
    ],
)
def test_a_new_name_for_the_same_code_is_closed(path, before, after):
    assert open_items({path: before}, {path: after}) == []


@pytest.mark.parametrize("path", ["bin/go", "debian/go.postinst"])
def test_a_script_is_read_by_its_shebang(path):
    found = ledger({path: "#!/bin/sh\ncd a || exit\nrm b\n"}, {path: "#!/bin/sh\nrm b\n"})
    assert (found.by_lines, next(each.kind for each in found.entries if each.open)) == ({}, "guard")


@pytest.mark.parametrize(
    ("files", "user", "stale"),
    [
        ({"a/Pay.cs": "namespace A;\nclass PayDesk {}"}, "b/B.cs", "using A;\nclass B { PayDesk desk; }"),
        (
            {"a/Pay.kt": "package a\nclass PayDesk"},
            "b/B.kt",
            "package b\nimport a.PayDesk\nval b = PayDesk()",
        ),
        (
            {"a/Pay.php": "<?php\nnamespace A;\nclass PayDesk {}"},
            "b.php",
            "<?php\nuse A\\PayDesk;\nnew PayDesk;",
        ),
        ({"a/pay.rb": "module A\n  class PayDesk\n  end\nend"}, "b.rb", "PayDesk.new"),
        ({"lib/pay.rb": "a = 1"}, "b.rb", "require_relative 'lib/pay'"),
        ({"a/pay.php": "<?php\nrun();"}, "b.php", "<?php\nrequire __DIR__ . '/a/pay.php';"),
        ({"a/pay.sh": "pay_desk() { :; }"}, "b.sh", "pay_desk now"),
        ({"Pay.vue": "<script>\nexport default {}\n</script>"}, "b.ts", "import Pay from './Pay.vue'"),
    ],
)
def test_a_use_of_what_a_deleted_file_held_is_a_leftover(files, user, stale):
    found = ledger(files | {user: stale}, dict.fromkeys(files))
    assert [each.after.path for each in found.findings if each.rule == "leftover-reference"] == [user]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            {
                "a/Pay.kt": "package a.b\nclass PayDesk",
                "B.kt": "import c.PayDesk\nimport a.b.X\nval b = PayDesk()",
            },
            {"a/Pay.kt": None},
        ),
        (
            {"a/Pay.java": "package a;\nclass Pay {}", "b/B.java": "import a.Pay;\nclass B { Pay pay; }"},
            {"a/Pay.java": None, "a/Pay.kt": "package a\nclass Pay"},
        ),
        ({"a.php": "<?php $pay_desk = 1;", "b.php": "<?php g($pay_desk);"}, {"a.php": "<?php"}),
        ({"a.sh": "PAY_DESK=1\ng\n", "b.sh": 'echo "${PAY_DESK}"'}, {"a.sh": "g\n"}),
        (
            {"a.rb": "class A\n  def pay_desk = 1\n  def f = pay_desk\nend"},
            {"a.rb": "class A\n  attr_reader :pay_desk\n  def f = pay_desk\nend"},
        ),
    ],
    ids=["another package", "Java to Kotlin", "a variable", "the environment", "a generated method"],
)
def test_a_name_that_something_else_provides_is_no_leftover(before, after):
    assert [each for each in ledger(before, after).findings if each.rule == "leftover-reference"] == []
