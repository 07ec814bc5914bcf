"""Tests that were deleted, skipped or edited."""

import pytest

from tests.weakening.weakened import alarms, edited, findings

SOURCE = {"shop.py": "def total(items):\n    return sum(items)\n\ndef gift_wrap(item):\n    return [item]\n"}
SUITES = {
    "tests/test_shop.py": """import pytest
from shop import total

def test_sum():
    assert total([1, 2]) == 3
    assert receipt([1, 2]).lines == ["one", "two"]

def test_empty():
    assert total([]) == 0

def test_none():
    with pytest.raises(TypeError, match="iterable"):
        total(None)

class TestCase(unittest.TestCase):
    def test_large(self):
        self.assertEqual(weight([500, 500]), 1000)
""",
    "shop.test.ts": """describe("total", () => {
  it("sums", () => {
    expect(total([1, 2])).toBe(3);
    expect(receipt([1, 2]).lines).toEqual(["one", "two"]);
  });
  it("refuses null", () => {
    expect(() => total(null)).toThrow("iterable");
  });
});
""",
    "shop_test.go": """package shop

func TestSum(t *testing.T) {
	if got := Total(1, 2); got != 3 {
		t.Errorf("got %d", got)
	}
	require.Equal(t, "EUR", Currency())
}

func TestEmpty(t *testing.T) {
	assert.Zero(t, Weight())
}
""",
    "src/shop.rs": """pub fn total() {}

#[cfg(test)]
mod tests {
    #[test]
    fn sums() {
        assert_eq!(total(&[1, 2]), 3);
        assert!(receipt().is_signed());
    }
}
""",
    "src/test/java/ShopTest.java": """class ShopTest {
    @Test
    void sums() {
        assertEquals(3, total(1, 2));
        assertTrue(receipt().isSigned());
    }
}
""",
}
PYTHON, SCRIPT, GO, RUST, JAVA = SUITES
EMPTY = "def test_empty():\n    assert total([]) == 0\n"

WEAKENED = [
    (PYTHON, EMPTY, "", "test-deleted"),
    (PYTHON, "def test_empty", "def old_empty", "test-deleted"),
    (PYTHON, "def test_empty", "@pytest.mark.skip\ndef test_empty", "test-skipped"),
    (PYTHON, "def test_empty():\n", "def test_empty():\n    pytest.xfail('later')\n", "test-skipped"),
    (PYTHON, "class TestCase", "@unittest.skip('later')\nclass TestCase", "test-skipped"),
    (PYTHON, "import pytest\n", "import pytest\npytestmark = pytest.mark.skip\n", "test-skipped"),
    (PYTHON, "    assert total([1, 2]) == 3\n", "", "assertion-dropped"),
    (PYTHON, "assert total([]) == 0", "total([])", "assertion-dropped"),
    (PYTHON, "assert total([]) == 0", "assert True", "assertion-dropped"),
    (PYTHON, "2]) == 3", "2])", "assertion-weakened"),
    (PYTHON, "2]) == 3", "2]) >= 3", "assertion-weakened"),
    (PYTHON, "2]) == 3", "2]) is not None", "assertion-weakened"),
    (PYTHON, "2]) == 3", "2]) in (3, 4)", "assertion-weakened"),
    (PYTHON, 'TypeError, match="iterable"', "Exception", "assertion-weakened"),
    (PYTHON, "assertEqual(weight([500, 500]), 1000)", "assertTrue(weight([500, 500]))", "assertion-weakened"),
    (PYTHON, "== 3", "== 4", "assertion-changed"),
    (PYTHON, '"two"', '"three"', "assertion-changed"),
    (PYTHON, ", 1000)", ", 999)", "assertion-changed"),
    (SCRIPT, 'it("sums"', 'it.skip("sums"', "test-skipped"),
    (SCRIPT, 'it("sums"', 'it.only("sums"', "test-skipped"),
    (SCRIPT, 'it("sums"', 'xit("sums"', "test-skipped"),
    (SCRIPT, "describe(", "describe.skip(", "test-skipped"),
    (
        SCRIPT,
        '  it("refuses null", () => {\n    expect(() => total(null)).toThrow("iterable");\n  });\n',
        "",
        "test-deleted",
    ),
    (SCRIPT, "    expect(total([1, 2])).toBe(3);\n", "", "assertion-dropped"),
    (SCRIPT, "toBe(3)", "toBeDefined()", "assertion-weakened"),
    (SCRIPT, "toBe(3)", "toBeGreaterThan(0)", "assertion-weakened"),
    (SCRIPT, 'toThrow("iterable")', "toThrow()", "assertion-weakened"),
    (SCRIPT, "toBe(3)", "toBe(4)", "assertion-changed"),
    (GO, "\tassert.Zero", '\tt.Skip("later")\n\tassert.Zero', "test-skipped"),
    (GO, "got != 3", "got != 4", "assertion-changed"),
    (GO, "got != 3", "got < 3", "assertion-weakened"),
    (GO, '\trequire.Equal(t, "EUR", Currency())\n', "", "assertion-dropped"),
    (GO, "func TestEmpty(t *testing.T) {\n\tassert.Zero(t, Weight())\n}\n", "", "test-deleted"),
    (RUST, "#[test]", "#[test]\n    #[ignore]", "test-skipped"),
    (RUST, "]), 3)", "]), 4)", "assertion-changed"),
    (RUST, "        assert!(receipt().is_signed());\n", "", "assertion-dropped"),
    (JAVA, "@Test", "@Test @Disabled", "test-skipped"),
    (JAVA, "    @Test\n", "", "test-deleted"),
    (JAVA, "assertEquals(3, ", "assertNotNull(", "assertion-weakened"),
    (JAVA, "assertEquals(3", "assertEquals(4", "assertion-changed"),
]

HARMLESS = [
    (PYTHON, "def test_empty", "def test_nothing_costs_nothing"),
    (PYTHON, "    assert total([]) == 0", "    result = total([])\n    assert result == 0"),
    (PYTHON, "total([]) == 0", "0 == total([])"),
    (PYTHON, "self.assertEqual(weight([500, 500]), 1000)", "assert weight([500, 500]) == 1000"),
    (
        PYTHON,
        EMPTY,
        "@pytest.mark.parametrize('items, due', [([], 0), ([7], 7)])\ndef test_totals(items, due):\n"
        "    assert total(items) == due\n",
    ),
    (
        PYTHON,
        EMPTY,
        "def check(items, due):\n    assert total(items) == due\ndef test_empty():\n    check([], 0)\n",
    ),
    (PYTHON, "    assert receipt(", "def test_receipt():\n    assert receipt("),
    (PYTHON, EMPTY, EMPTY + "@pytest.mark.skip\ndef test_future():\n    assert later() == 1\n"),
    (SCRIPT, '"sums"', '"adds the items up"'),
    (SCRIPT, "toBe(3)", "toStrictEqual(3)"),
    (
        SCRIPT,
        'it("sums", () => {\n    expect(total([1, 2])).toBe(3);',
        'it.each([[[1, 2], 3]])("sums %j", (items, due) => {\n    expect(total(items)).toBe(due);',
    ),
    (
        GO,
        'if got := Total(1, 2); got != 3 {\n\t\tt.Errorf("got %d", got)\n\t}',
        "require.Equal(t, 3, Total(1, 2))",
    ),
]


@pytest.mark.parametrize(("path", "old", "new", "rule"), WEAKENED)
def test_a_weakened_test_is_an_alarm(path, old, new, rule):
    assert [alarm.rule for alarm in alarms(SOURCE | SUITES, {path: edited(SUITES[path], old, new)})] == [rule]


@pytest.mark.parametrize(("path", "old", "new"), HARMLESS)
def test_a_test_that_asserts_the_same_is_quiet(path, old, new):
    assert alarms(SOURCE | SUITES, {path: edited(SUITES[path], old, new)}) == []


def test_tests_that_move_to_another_file_are_quiet():
    assert (
        alarms(SOURCE | SUITES, {PYTHON: edited(SUITES[PYTHON], EMPTY, ""), "tests/test_edges.py": EMPTY})
        == []
    )


def test_several_tests_that_become_one_table_are_quiet():
    before = "".join(f"def test_{n}():\n    assert total([{n}, 1]) == {n + 1}\n" for n in (10, 20, 30))
    after = "@pytest.mark.parametrize('n, due', [(10, 11), (20, 21), (30, 31)])\n"
    after += "def test_all(n, due):\n    assert total([n, 1]) == due\n"
    assert alarms(SOURCE | {PYTHON: before}, {PYTHON: after}) == []
    assert len(alarms(SOURCE | {PYTHON: before}, {PYTHON: edited(after, ", (30, 31)", "")})) == 1


def test_a_deleted_file_of_tests_is_one_alarm():
    (alarm,) = alarms(SOURCE | SUITES, {PYTHON: None})
    assert alarm.rule == "test-deleted" and len(alarm.related) == 3


def test_tests_that_go_with_their_feature_are_quiet():
    before = SOURCE | {"test_wrap.py": "def test_wrap():\n    assert gift_wrap(1) == [1]\n"}
    assert (
        alarms(before, {"shop.py": SOURCE["shop.py"].partition("\ndef gift")[0], "test_wrap.py": None}) == []
    )


def test_a_test_that_follows_a_rename_is_quiet():
    files = SOURCE | {PYTHON: SUITES[PYTHON]}
    assert alarms(files, {path: text.replace("total", "grand_sum") for path, text in files.items()}) == []


def test_an_expected_message_that_follows_the_source_is_a_note():
    files = {
        "a.py": "def hello():\n    return 'Hello there'\n",
        "test_a.py": "def test_a():\n    assert hello() == 'Hello there'\n",
    }
    found = findings(files, {path: text.replace("Hello", "Howdy") for path, text in files.items()})
    assert [(finding.rule, finding.severity) for finding in found] == [("assertion-changed", "note")]


def test_a_deleted_test_is_not_paired_with_its_like_in_an_unchanged_block():
    case = "  it('adds', () => {{ expect(total([{0}, 1])).toBe({0} + 1); }});\n"
    small = "describe('small', () => {\n" + case.format(2) + "});\n"
    large = "describe('large', () => {\n  it('is empty', () => { expect(total([])).toBe(0); });\n%s});\n"
    found = alarms({"a.test.js": small + large % case.format(900)}, {"a.test.js": small + large % ""})
    assert [alarm.rule for alarm in found] == ["test-deleted"]


CONCRETE = """import unittest
from shop import total

class Sums(unittest.TestCase):
    def test_sum(self):
        self.assertEqual(total([1, 2]), 3)
"""
ABSTRACT = """import unittest
from shop import total

class Sums(unittest.TestCase):
    kind = None

    def test_sum(self):
        if self.kind is None:
            self.skipTest("abstract")
        self.assertEqual(total(self.kind([1, 2])), 3)
"""


@pytest.mark.parametrize(
    ("after", "rules"),
    [
        (edited(ABSTRACT, "kind = None", "kind = list"), []),
        (ABSTRACT + "class Lists(Sums):\n    kind = list\n", []),
        (ABSTRACT, ["test-skipped"]),
        (ABSTRACT + "class Lists(Sums):\n    kind = None\n", ["test-skipped"]),
        (ABSTRACT + "class Lists(Sums):\n    kind = list\n    test_sum = None\n", ["test-skipped"]),
        (ABSTRACT + "class Lists(Sums):\n    kind = list\ndel Lists\n", ["test-skipped"]),
        (CONCRETE + "class Lists(Sums):\n    pass\ndel Sums\n", []),
        (CONCRETE + "del Sums\n", ["test-deleted"]),
        (CONCRETE + "class Lists(Sums):\n    pass\ndel Sums, Lists\n", ["test-deleted"]),
        (CONCRETE + "class Lists(Sums):\n    __test__ = False\ndel Sums\n", ["test-deleted"]),
        (CONCRETE + "class Lists(Sums):\n    def test_sum(self): pass\ndel Sums\n", ["test-deleted"]),
    ],
)
def test_an_abstract_class_is_quiet_while_a_subclass_runs_its_tests(after, rules):
    assert [each.rule for each in alarms({PYTHON: CONCRETE}, {PYTHON: after})] == rules
