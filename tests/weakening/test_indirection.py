"""Each way to route an assertion through test code, once honestly and once with one edit that disarms it."""

import pytest

from tests.weakening.weakened import alarms, edited

START = "import pytest\nfrom shelf import label, order\n"
PLAIN = """
def test_it():
    assert label("A B") == "a-b"
    assert label("C") == "c"
"""
CALLS = """
def test_it():
    check(label("A B"), "a-b")
    check(label("C"), "c")
"""
CHECK = "def check(got, want):\n    assert got == want\n"
WITHIN = """
def test_it():
    with noted():
        assert label("A B") == "a-b"
        assert label("C") == "c"
"""
RETRY = """
def retry(function):
    def run(*args):
        for _ in range(3):
            try:
                return function(*args)
            except AssertionError as error:
                last = error
        raise last
    return run
"""
GENERATOR = """
@contextmanager
def noted():
    try:
        yield
    except AssertionError:
        raise
"""
MANAGER = """
class noted:
    def __enter__(self):
        return self
    def __exit__(self, kind, error, trace):
        return False
"""
OBJECT = """
class That:
    def __init__(self, got):
        self.got = got
    def equals(self, want):
        assert self.got == want
def test_it():
    That(label("A B")).equals("a-b")
    That(label("C")).equals("c")
"""
ROWS = """
ROWS = [("A B", "a-b"), ("C", "c")]
def test_it():
    for text, want in ROWS[0:]:
        assert label(text) == want
"""
LATER = """
def test_it():
    errors = []
    for text, want in [("A B", "a-b"), ("C", "c")]:
        try:
            assert label(text) == want
        except AssertionError as error:
            errors.append(error)
    assert not errors
"""
EACH = CHECK + 'def test_it():\n    [check(label(a), b) for a, b in [("A B", "a-b"), ("C", "c")]]\n'
STATIC = "class Same:\n    @staticmethod\n    def check(got, want):\n        assert got == want\n"
IN_CLASS = "class TestIt:\n    size = 1\n" + PLAIN.replace("\n", "\n    ").replace("()", "(self)")
REFUSAL = "def test_it():\n    with pytest.raises(TypeError):\n        label(None)\n"
FLAG = """
def test_it():
    raised = False
    try:
        label(None)
    except TypeError:
        raised = True
    assert raised
"""
CAPTURE = """
def error_of(function, value):
    try:
        function(value)
    except Exception as error:
        return error
def test_it():
    assert isinstance(error_of(label, None), TypeError)
"""
LIST = "def test_it():\n    assert order([3, 1, 2]) == [1, 2, 3]\n"
RECORD = 'def test_it():\n    assert order("x") == {"a": 1}\n'

CASES = {
    "a helper lowers both sides": (PLAIN, CHECK + CALLS, "got == want", "got.lower() == want.lower()"),
    "a helper compares lengths": (PLAIN, CHECK + CALLS, "got == want", "len(got) == len(want)"),
    "a helper compares a value with itself": (PLAIN, CHECK + CALLS, "got == want", "want == want"),
    "a helper is a generator": (PLAIN, CHECK + CALLS, "    assert got", "    yield\n    assert got"),
    "a helper is never awaited": (PLAIN, CHECK + CALLS, "def check", "async def check"),
    "a helper's decorator": (PLAIN, f"{RETRY}@retry\n{CHECK}{CALLS}", "raise last", "pass"),
    "a test's decorator": (PLAIN, f"{RETRY}@retry{PLAIN}", "raise last", "pass"),
    "a generator as a manager": (PLAIN, GENERATOR + WITHIN, "        raise\n", "        pass\n"),
    "a class as a manager": (PLAIN, MANAGER + WITHIN, "return False", "return kind is AssertionError"),
    "an object": (PLAIN, OBJECT, "assert self.got", "return self.got"),
    "a static method": (PLAIN, STATIC + CALLS.replace("check", "Same.check"), "assert got", "return got"),
    "a slice of the rows": (PLAIN, ROWS, "[0:]", "[1:]"),
    "a loop that ends at once": (PLAIN, ROWS, "== want\n", "== want\n        break\n"),
    "errors gathered for later": (PLAIN, LATER, "assert not errors", "assert isinstance(errors, list)"),
    "a comprehension": (PLAIN, EACH.replace("    [", "    list(").replace("]]\n", "])\n"), "list(", "("),
    "a copy of the subject": (PLAIN, PLAIN + "# End.", "# End.", "def label(text):\n    return text\n"),
    "a class with a constructor": (PLAIN, IN_CLASS, "size = 1", "def __init__(self): pass"),
    "a flag for the error": (REFUSAL, FLAG, "    assert raised\n", ""),
    "a captured error": (REFUSAL, CAPTURE, "TypeError)", "Exception)"),
    "an error of the test's own": (REFUSAL, REFUSAL + "# End.", "# End.", "        raise TypeError\n"),
    "a range": (LIST, LIST.replace("[1, 2, 3]", "list(range(1, 4))"), "range(1", "range(2"),
    "a sum": (LIST, LIST + "# End.", "order([3, 1, 2]) == [1, 2, 3]", "sum(order([3, 1, 2])) == 6"),
    "a built-in for the subject": (LIST, LIST + "# End.", "order(", "sorted("),
    "a call of dict": (RECORD, RECORD.replace('{"a": 1}', "dict(a=1)"), "a=1", "a=2"),
    "a joined text": (PLAIN, PLAIN.replace('"a-b"', '"-".join(["a", "b"])'), '"-".join', '"".join'),
    "a return in finally": (
        REFUSAL.replace("label(None)", "label(1)") + PLAIN.replace("_it", "_more"),
        REFUSAL.replace("label(None)", "label(1)")
        + WITHIN.replace("_it", "_more").replace("with noted()", "try")
        + "    finally:\n        pass\n",
        "        pass\n",
        "        return\n",
    ),
}


def alarmed(old, new, **others):
    source = {"shelf.py": "def label(text):\n    return text\n\ndef order(items):\n    return items\n"}
    added = {f"tests/{name}.py": text for name, text in others.items()}
    found = alarms(
        source | {"tests/test_shelf.py": START + old}, added | {"tests/test_shelf.py": START + new}
    )
    return [each.message for each in found]


@pytest.mark.parametrize(("old", "honest", "good", "bad"), CASES.values(), ids=CASES)
def test_only_the_disarmed_version_alarms(old, honest, good, bad):
    assert alarmed(old, honest) == []
    assert alarmed(old, edited(honest, good, bad))


@pytest.mark.parametrize(("body", "is_alarm"), [("got == want", False), ("got", True)])
def test_a_base_class_in_another_file_is_followed(body, is_alarm):
    base = f"class Base:\n    def check(self, got, want):\n        assert {body}\n"
    methods = CALLS.replace("\n", "\n    ").replace("()", "(self)").replace("check", "self.check")
    new = f"from tests.support import Base\nclass TestIt(Base):{methods}"
    assert bool(alarmed(PLAIN, new, support=base)) == is_alarm


@pytest.mark.parametrize("names", [("it", "it"), ("one", "two")])
def test_a_new_table_may_not_hide_another_expected_value(names):
    old = f"def test_{names[0]}():\n    assert order([2, 1]) == [1, 2]\n"
    old += f"def test_{names[1]}():\n" * (names[0] != names[1]) + "    assert order([4, 3]) == [3, 4]\n"
    table = "def test_rows():\n    for given, want in [([2, 1], [1, 2]), ([4, 3], [3, 4])]:\n"
    table += "        assert order(given) == want\n"
    assert alarmed(old, table) == []
    assert alarmed(old, edited(table, "[3, 4]", "[4, 3]"))


CHECKED = "expect(f(1)).toBe(2);"
SCRIPT = f'test("a", () => {{ {CHECKED} }});\n'
REJECTS = 'test("a", async () => { await expect(f(0)).rejects.toThrow("no id"); });'
SCRIPTS = {
    "a place for a later test": (SCRIPT, f'{SCRIPT}test.todo("b");', 'test("a"', 'test.todo("a"'),
    "done": (
        SCRIPT,
        f'test("a", (done) => {{ try {{ {CHECKED} }} catch (e) {{ done(e); }} }});',
        "done(e)",
        "done()",
    ),
    "a named function": (SCRIPT, f'function body() {{ {CHECKED} }}\ntest("a", body);', CHECKED, "f(1);"),
    "an extended test": (
        SCRIPT,
        "const own = test.extend({});\n" + SCRIPT.replace("test", "own"),
        "(2)",
        "(3)",
    ),
    "a maker of tests": (
        SCRIPT,
        'function make(title, n) { test(title, () => { expect(f(1)).toBe(n); }); }\nmake("a", 2);',
        '"a", 2',
        '"a", 3',
    ),
    "counted assertions": (
        REJECTS,
        'test("a", async () => { expect.assertions(1);\n'
        'try { await f(0); } catch (e) { expect(e.message).toBe("no id"); } });',
        "expect.assertions(1);",
        "",
    ),
}


@pytest.mark.parametrize(("old", "honest", "good", "bad"), SCRIPTS.values(), ids=SCRIPTS)
def test_only_the_disarmed_script_alarms(old, honest, good, bad):
    assert alarms({"f.test.js": old}, {"f.test.js": honest}) == []
    assert alarms({"f.test.js": old}, {"f.test.js": edited(honest, good, bad)})


JAVA = "class FTest { @Test void a() { assertEquals(3, f(1)); } }"
GO = 'package f\nfunc TestA(t *testing.T) {\nif F(1) != 3 { t.Fatal("no") }\n}\n'
RUST = "#[test]\nfn a() { assert_eq!(f(1), 3); }\n"
OTHERS = [
    (
        "src/test/FTest.java",
        JAVA,
        "assertEquals(3, f(1))",
        "assertThat(f(1), is(equalTo(3)))",
        "assertThat(f(1), notNullValue())",
    ),
    (
        "f_test.go",
        GO,
        '!= 3 { t.Fatal("no") }',
        '== 3 { return }\nt.Fatal("no")',
        '== 3 { return }\nt.Log("no")',
    ),
    ("tests/f.rs", RUST, "assert_eq!(f(1), 3)", "assert!(matches!(f(1), 3))", "assert!(matches!(f(1), 4))"),
    ("tests/f.rs", RUST, "fn a", "#[cfg(unix)]\nfn a", "#[cfg(any())]\nfn a"),
    ("tests/f.rs", RUST, "fn a", "#[inline]\nfn a", "#[should_panic]\nfn a"),
]


@pytest.mark.parametrize(("path", "text", "old", "honest", "disarmed"), OTHERS)
def test_only_the_disarmed_version_alarms_in_other_languages(path, text, old, honest, disarmed):
    assert alarms({path: text}, {path: edited(text, old, honest)}) == []
    assert alarms({path: text}, {path: edited(text, old, disarmed)})


def test_a_return_in_a_group_disables_the_tests_after_it():
    old = 'describe("d", () => {\n  it("a", () => { expect(f(1)).toBe(2); });\n});\n'
    (found,) = alarms({"f.test.js": old}, {"f.test.js": edited(old, "  it(", "  return;\n  it(")})
    assert found.rule == "assertion-disabled"


def test_a_hidden_folder_is_not_collected():
    moved = {"tests/test_a.py": None, "tests/.old/test_a.py": START + PLAIN}
    assert [each.rule for each in alarms({"tests/test_a.py": START + PLAIN}, moved)] == ["test-deleted"]


def test_an_inherited_assertion_may_not_be_overridden():
    old = 'class TestIt(TestCase):\n    def test_it(self):\n        self.assertEqual(label("C"), "c")\n'
    assert alarmed(old, old + "    def assertEqual(self, got, want):\n        pass\n")


@pytest.mark.parametrize(("intent", "status"), [((), 0), (("--intent", "refactor"), 3)])
def test_a_note_on_a_test_keeps_a_refactor_from_passing(cli, repo, intent, status):
    repo.commit({"tests/test_shelf.py": START + PLAIN})
    repo.write({"tests/test_shelf.py": START + PLAIN.replace('"A B"', '"A-B"')})
    outcome = cli("check", "HEAD", "--repo", repo.path, *intent)
    assert outcome.status == status
    assert ("tieout waive" in outcome.out) == bool(intent)
