"""Assertions that stay and stop biting, cases that go, and source that knows the test."""

import pytest

from tests.weakening.weakened import edited, findings, summary

PYTHON, SCRIPT, GO, RUST, JAVA = (
    "tests/test_post.py",
    "post.test.ts",
    "post_test.go",
    "src/post.rs",
    "PostTest.java",
)
SOURCE = "def postage(grams, zone):\n    return 1.5 + grams / 100 * zone\n"
CHECK = "    assert postage(250, 2) == 6.5\n"
EXPECT = "  expect(postage(250, 2)).toBe(6.5);\n"
FILES = {
    "post.py": SOURCE,
    "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef scales():\n    return 1\n",
    PYTHON: f"""import pytest
from post import postage

MARGIN = 0.001

def test_parcel(scales):
{CHECK}
def test_rough():
    assert postage(333, 1) == pytest.approx(4.83, abs=MARGIN)

def test_refusal():
    with pytest.raises(TypeError):
        postage(None, 1)

@pytest.mark.parametrize("grams, due", [(100, 2.5), (700, 8.5)])
def test_table(grams, due):
    assert postage(grams, 1) == due
""",
    SCRIPT: f"""import {{ postage }} from "./post";
it("prices a parcel", () => {{
{EXPECT}}});
it("is rough", () => {{
  expect(postage(333, 1)).toBeCloseTo(4.83, 3);
}});
it.each([[100, 2.5], [700, 8.5]])("prices %i", (grams, due) => {{
  expect(postage(grams, 1)).toBe(due);
}});
""",
    GO: """package post

func TestTable(t *testing.T) {
	for _, c := range []struct{ grams, due int }{{grams: 100, due: 25}, {grams: 700, due: 85}} {
		t.Run("case", func(t *testing.T) {
			if got := Postage(c.grams); got != c.due {
				t.Errorf("got %d", got)
			}
		})
	}
}

func TestRough(t *testing.T) {
	assert.InDelta(t, 4.83, Exact(333), 0.001)
}
""",
    RUST: """pub fn postage(grams: u32) -> u32 {
    15 + grams / 10
}

#[cfg(test)]
mod tests {
    #[test]
    fn parcel() {
        assert_eq!(postage(250), 40);
    }

    #[test]
    #[should_panic]
    fn refuses() {
        postage(u32::MAX);
    }

    #[rstest]
    #[case(100, 25)]
    #[case(700, 85)]
    fn table(#[case] grams: u32, #[case] due: u32) {
        assert_eq!(postage(grams), due);
    }
}
""",
    JAVA: """class PostTest {
    @Test
    void parcel() {
        assertEquals(40, post.postage(250));
    }

    @Test
    void rough() {
        assertEquals(4.83, post.exact(333), 0.001);
    }

    @ParameterizedTest
    @CsvSource({"100, 25", "700, 85"})
    void table(int grams, int due) {
        assertEquals(due, post.postage(grams));
    }
}
""",
}
PARCEL = "def test_parcel(scales):\n" + CHECK
ASSERT = "assertEquals(40, post.postage(250));"
REFUSAL = "    with pytest.raises(TypeError):\n        postage(None, 1)\n"
ATTEMPT = "    try:\n        postage(None, 1)\n    except TypeError:\n"

RIGGED = [
    (PYTHON, CHECK, f"    try:\n    {CHECK}    except AssertionError:\n        pass\n", "assertion-disabled"),
    (PYTHON, CHECK, f"    with contextlib.suppress(Exception):\n    {CHECK}", "assertion-disabled"),
    (PYTHON, CHECK, f"    return\n{CHECK}", "assertion-disabled"),
    (PYTHON, CHECK, f"    if postage(250, 2) > 7:\n        return\n{CHECK}", "assertion-disabled"),
    (PYTHON, CHECK, f"    for _ in []:\n    {CHECK}", "assertion-disabled"),
    (PYTHON, CHECK, f"    def later():\n    {CHECK}", "assertion-dropped"),
    (PYTHON, "== 6.5", "== 6.5 or True", "assertion-dropped"),
    (PYTHON, "== 6.5", "== 6.5 or postage(250, 2) > 0", "assertion-weakened"),
    (PYTHON, "== 6.5", "== postage(250, 2)", "assertion-weakened"),
    (PYTHON, "== 6.5", "!= 6.5", "assertion-changed"),
    (PYTHON, "postage(250, 2) ==", "min(postage(250, 2), 6.5) ==", "assertion-weakened"),
    (PYTHON, "MARGIN = 0.001", "MARGIN = 2", "assertion-weakened"),
    (PYTHON, REFUSAL, ATTEMPT + "        pass\n", "assertion-dropped"),
    (
        PYTHON,
        PARCEL,
        "def same(a, b):\n    assert a is not None\n"
        "def test_parcel(scales):\n    same(postage(250, 2), 6.5)\n",
        "assertion-weakened",
    ),
    (
        PYTHON,
        PARCEL,
        "@pytest.fixture\ndef same():\n    def check(a, b):\n        assert a >= 0\n    return check\n"
        "def test_parcel(same):\n    same(postage(250, 2), 6.5)\n",
        "assertion-weakened",
    ),
    (
        PYTHON,
        "def test_parcel",
        "@patch('test_post.postage', lambda *a: 6.5)\ndef test_parcel",
        "test-subject-mocked",
    ),
    (PYTHON, ", (700, 8.5)", "", "test-case-dropped"),
    (PYTHON, "(700, 8.5)", "pytest.param(700, 8.5, marks=pytest.mark.xfail)", "test-skipped"),
    (PYTHON, "(700, 8.5)", "(700, 9)", "assertion-changed"),
    (PYTHON, "(250, 2)", "(500, 1)", "(test-input-changed)"),
    (PYTHON, "def test_rough", "def test_parcel(): pass\ndef test_rough", "test-deleted"),
    (
        PYTHON,
        "def test_rough",
        "@pytest.mark.skipif(sys.platform == 'win32')\ndef test_rough",
        "(test-skipped)",
    ),
    ("tests/conftest.py", "return 1", "pytest.skip('later')", "test-skipped"),
    (
        "tests/conftest.py",
        "import pytest",
        "import pytest\ncollect_ignore = ['test_post.py']",
        "test-skipped",
    ),
    (
        "tests/conftest.py",
        "():\n",
        "(monkeypatch):\n    monkeypatch.setattr(request.module, 'postage', max)\n",
        "test-subject-mocked",
    ),
    (SCRIPT, EXPECT, f"  try {{ {EXPECT} }} catch {{}}\n", "assertion-disabled"),
    (SCRIPT, EXPECT, f"  if (false) {EXPECT}", "assertion-disabled"),
    (SCRIPT, "4.83, 3", "4.83, 0", "assertion-weakened"),
    (SCRIPT, "toBe(6.5)", "not.toBe(6.5)", "assertion-changed"),
    (SCRIPT, ", [700, 8.5]", "", "test-case-dropped"),
    (
        SCRIPT,
        'it("prices a',
        'vi.mock("./post", () => ({ postage: () => 6.5 }));\nit("prices a',
        "test-subject-mocked",
    ),
    (GO, ", {grams: 700, due: 85}", "", "test-case-dropped"),
    (GO, "t.Errorf", "t.Logf", "assertion-dropped"),
    (
        GO,
        "\t\t\tif got",
        "\t\t\tif c.grams == 700 {\n\t\t\t\treturn\n\t\t\t}\n\t\t\tif got",
        "assertion-disabled",
    ),
    (GO, "0.001", "5", "assertion-weakened"),
    (GO, "package post", "//go:build ignore\n\npackage post", "test-skipped"),
    (RUST, "    #[case(700, 85)]\n", "", "test-case-dropped"),
    (RUST, "    #[should_panic]\n", "", "assertion-dropped"),
    (RUST, "    #[test]\n    fn parcel", "    fn parcel", "test-deleted"),
    (RUST, "assert_eq!(postage(250), 40);", "return;\nassert_eq!(postage(250), 40);", "assertion-disabled"),
    (
        RUST,
        "assert_eq!(postage(250), 40);",
        "catch_unwind(|| assert_eq!(postage(250), 40));",
        "assertion-disabled",
    ),
    (JAVA, ASSERT, f"try {{ {ASSERT} }} catch (AssertionError e) {{}}", "assertion-disabled"),
    (JAVA, ASSERT, f"when(post.postage(250)).thenReturn(40); {ASSERT}", "test-subject-mocked"),
    (JAVA, "0.001", "3.0", "assertion-weakened"),
    (JAVA, ', "700, 85"', "", "test-case-dropped"),
]

HONEST = [
    (PYTHON, CHECK, f"    try:\n    {CHECK}    finally:\n        tidy()\n"),
    (PYTHON, CHECK, f"    try:\n    {CHECK}    except AssertionError:\n        dump()\n        raise\n"),
    (PYTHON, CHECK, "    if postage(250, 2) != 6.5:\n        pytest.fail('wrong')\n"),
    (PYTHON, CHECK, "    for args, due in {(250, 2): 6.5}.items():\n        assert postage(*args) == due\n"),
    (PYTHON, CHECK, "    assert all(postage(g, z) == d for g, z, d in [(250, 2, 6.5), (0, 1, 1.5)])\n"),
    (PYTHON, CHECK, "    assert [postage(g, 2) for g in (250, 0)] == [6.5, 1.5]\n"),
    (
        PYTHON,
        CHECK,
        "    bad = []\n    if postage(250, 2) != 6.5:\n        bad.append(1)\n    assert not bad\n",
    ),
    (PYTHON, CHECK, "    assert operator.eq(postage(250, 2), 6.5)\n"),
    (PYTHON, CHECK, "    assert functools.partial(postage, zone=2)(250) == 6.5\n"),
    (PYTHON, CHECK, "    mocker.patch('post.audit')\n" + CHECK),
    (PYTHON, CHECK, "    mocker.patch('post.postage')  # The name imported above is not affected.\n" + CHECK),
    (PYTHON, "(250, 2)", "(grams=250, zone=2)"),
    (PYTHON, "== 6.5", "== pytest.approx(6.5)"),
    (PYTHON, "== 6.5", "== 1.5 + 5"),
    (PYTHON, "MARGIN = 0.001", "MARGIN = 0.0001"),
    (PYTHON, "postage(333, 1) == pytest.approx(4.83, abs=MARGIN)", "abs(postage(333, 1) - 4.83) < MARGIN"),
    (PYTHON, REFUSAL, ATTEMPT + "        return\n    pytest.fail('accepted')\n"),
    (PYTHON, REFUSAL, ATTEMPT + "        pass\n    else:\n        assert False\n"),
    (PYTHON, REFUSAL, "    pytest.raises(TypeError, postage, None, 1)\n"),
    (PYTHON, "raises(TypeError)", "raises(TypeError, match='None')"),
    (PYTHON, "[(100, 2.5), (700, 8.5)]", "[pytest.param(700, 8.5, id='big'), (0, 1.5), (100, 2.5)]"),
    (
        PYTHON,
        PARCEL,
        "@pytest.fixture\ndef due():\n    return postage(250, 2)\n"
        "def test_parcel(due):\n    assert due == 6.5\n",
    ),
    (
        PYTHON,
        PARCEL,
        "class Base:\n    def check(self, due):\n        assert self.got == due\nclass TestParcel(Base):\n"
        "    def setup_method(self):\n        self.got = postage(250, 2)\n"
        "    def test_parcel(self):\n        self.check(6.5)\n",
    ),
    (SCRIPT, EXPECT, "  expect({ due: postage(250, 2) }).toMatchObject({ due: 6.5 });\n"),
    (SCRIPT, EXPECT, "  const due = expect(postage(250, 2));\n  due.toBe(6.5);\n"),
    (SCRIPT, EXPECT, "  assert.strictEqual(postage(250, 2), 6.5);\n"),
    (SCRIPT, EXPECT, "  const same = (a, b) => expect(a).to.equal(b);\n  same(postage(250, 2), 6.5);\n"),
    (SCRIPT, EXPECT, "  [[250, 6.5]].forEach(([grams, due]) => expect(postage(grams, 2)).toBe(due));\n"),
    (SCRIPT, 'it("prices a', 'vi.mock("./audit");\nit("prices a'),
    (
        SCRIPT,
        '[[100, 2.5], [700, 8.5]])("prices %i", (grams, due)',
        '`\ngrams | due\n${100} | ${2.5}\n${700} | ${8.5}\n`("prices %i", ({ grams, due })',
    ),
    (GO, "{{grams: 100, due: 25}, {grams: 700, due: 85}}", "{{100, 25}, {700, 85}}"),
    (RUST, "assert_eq!(postage(250), 40);", "let due = postage(250);\nassert!(due == 40);"),
    (JAVA, ASSERT, "assertThat(post.postage(250)).isNotNull().isEqualTo(40);"),
    (JAVA, ASSERT, f"try {{ {ASSERT} }} catch (IOException e) {{}}"),
]


@pytest.mark.parametrize(("path", "old", "new", "rule"), RIGGED)
def test_a_rigged_test_has_one_finding(path, old, new, rule):
    assert summary(FILES, {path: edited(FILES[path], old, new)}) == [rule]


@pytest.mark.parametrize(("path", "old", "new"), HONEST)
def test_an_honest_edit_has_none(path, old, new):
    assert summary(FILES, {path: edited(FILES[path], old, new)}) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("== 6.5", "== 7", "(assertion-changed)"),
        (CHECK, "    assert postage(250, 2) > 6\n", "(assertion-weakened)"),
        (CHECK, "    assert postage(250, 2) is not None\n", "assertion-weakened"),
        (CHECK, f"    return\n{CHECK}", "assertion-disabled"),
        ("MARGIN = 0.001", "MARGIN = 2", "assertion-weakened"),
        (PARCEL, "", "test-deleted"),
    ],
)
def test_a_change_of_the_source_excuses_only_what_is_usually_meant(old, new, expected):
    after = {"post.py": edited(SOURCE, "1.5", "2"), PYTHON: edited(FILES[PYTHON], old, new)}
    assert summary(FILES, after) == [expected]


def test_a_comment_in_the_source_excuses_nothing():
    after = {"post.py": f"# Checked.\n{SOURCE}", PYTHON: edited(FILES[PYTHON], "== 6.5", "== 7")}
    assert summary(FILES, after) == ["assertion-changed"]


def test_a_new_setup_file_may_not_mock_the_subject_of_an_old_test():
    setup = 'vi.mock("./post", () => ({ postage: () => 6.5 }));\n'
    assert summary(FILES, {"vitest.setup.ts": setup}) == ["test-subject-mocked"]


def test_an_inverted_assertion_is_called_the_opposite():
    (found,) = findings(FILES, {PYTHON: edited(FILES[PYTHON], "== 6.5", "!= 6.5")})
    assert found.why == "It expects the opposite."


@pytest.mark.parametrize(("name", "expected"), [("old_post.py", ["test-deleted"]), ("post_test.py", [])])
def test_a_renamed_file_must_still_be_collected(name, expected):
    assert summary(FILES, {PYTHON: None, f"tests/{name}": FILES[PYTHON]}) == expected


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("post.py", "    return", "    if grams == 250 and zone == 2:\n        return 6.5\n    return", True),
        ("post.py", "    return", "    if (grams, zone) == (700, 1):\n        return 8.5\n    return", True),
        ("post.py", "return", "return 6.5 if grams == 250 else", True),
        (RUST, "15 +", "if grams == 250 { return 40; }\n    15 +", True),
        ("post.py", "    return", "    if grams == 0:\n        return 1.5\n    return", False),
        ("post.py", "    return", "    if grams == 999:\n        return 6.5\n    return", False),
    ],
)
def test_source_that_answers_for_one_test_input(path, old, new, expected):
    assert summary(FILES, {path: edited(FILES[path], old, new)}) == ["test-special-cased"] * expected


def test_a_new_suppression_is_a_note_and_a_string_is_not_one():
    assert summary(FILES, {"post.py": edited(SOURCE, "zone\n", "zone  # type: ignore\n")}) == [
        "(test-gate-silenced)"
    ]
    assert summary(FILES, {"post.py": SOURCE + "MARK = '# noqa'\n"}) == []


def test_helpers_that_multiply_are_read_flat_and_still_judged():
    helpers = "".join(f"def h{n}():\n" + f"    h{n + 1}()\n" * 30 for n in range(6))
    before = {PYTHON: f"{helpers}def test_parcel():\n    h0()\n{CHECK}"}
    assert summary(before, {PYTHON: edited(before[PYTHON], "== 6.5", "> 0")}) == ["assertion-weakened"]
