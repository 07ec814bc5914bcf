"""Each faulty version differs by one check, and is still valid code."""

import pytest

from tieout.syntax.mutate import mutations
from tieout.syntax.source import parse

FRAMES = {
    "a.py": "def f():\n    start = 1\n    %s\n",
    "a.ts": "async function f() {\n    %s\n}\n",
    "a.go": "package a\nfunc f() error {\n    %s\n}\n",
    "a.rs": "fn f() {\n    %s\n    1\n}\n",
    "A.java": "class A { void f() {\n    %s\n} }\n",
}


@pytest.mark.parametrize(
    ("path", "line", "faulty"),
    [
        ("a.py", "if a not in b: return", {"", "if a in b: return"}),
        ("a.py", "assert isinstance(a, (B, C))", {"", "assert not isinstance(a, (B, C))"}),
        ("a.py", "assert 0 < a < 9", {"", "assert not (0 < a < 9)"}),
        ("a.py", "x = a if not b else c", {"x = a if b else c"}),
        ("a.py", "logger.info(a)", set()),
        ("a.py", "if TYPE_CHECKING: import a", set()),
        ("a.ts", "await save(a);", {""}),
        ("a.ts", "if (a in b) x = 1; else x = 2;", {"if (!(a in b)) x = 1; else x = 2;"}),
        (
            "a.ts",
            "if ((a || b) && c) return;",
            {"", "if (c) return;", "if ((a || b)) return;", "if (!((a || b) && c)) return;"},
        ),
        ("a.go", "if err := save(); err != nil { return err }", {""}),
        ("a.go", "if n >= 1 { return nil }", {"", "if n < 1 { return nil }"}),
        ("a.rs", "assert_eq!(a, b);", {""}),
        ("a.rs", "save(a)?;", {""}),
        ("a.rs", "if let Some(a) = b { return a; }", {""}),
        ("A.java", "if (!a.ok()) throw e;", {"", "if (a.ok()) throw e;"}),
    ],
)
def test_a_check_is_removed_or_flipped(path, line, faulty):
    source = (FRAMES[path] % line).encode()
    found = {each.apply(source) for each in mutations(path, source)}
    assert found == {(FRAMES[path] % each).replace("\n    \n", "\n").encode() for each in faulty}
    assert not any(parse(path, each).errors for each in found)


def test_code_that_only_tests_compile_is_left_alone():
    assert mutations("a.rs", b"#[cfg(test)]\nmod tests {\n fn f() {\n  assert!(a);\n }\n}\n") == []


def test_the_only_statement_of_a_python_block_leaves_a_pass_and_line_endings_stay():
    source = b"def f(n):\r\n    assert n\r\n"
    assert [each.apply(source) for each in mutations("a.py", source)] == [
        b"def f(n):\r\n    pass\r\n",
        b"def f(n):\r\n    assert not n\r\n",
    ]


def test_an_unsupported_language_has_no_mutations():
    assert mutations("a.lua", b"raise 'x' if n") == []
