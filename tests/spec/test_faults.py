"""What is planted, and what counts as finding it."""

import pytest

from tieout.review import faults
from tieout.review.score import Remark, score
from tieout.spec import answers
from tieout.spec.document import Document
from tieout.spec.faults import candidates as in_work
from tieout.spec.work import Work
from tieout.syntax.source import parse
from tieout.trees import Repository, Revision

GUARD = "def f(n):\n    if n < 0:\n        raise ValueError(n)\n    return n\n"


def candidates(repo, files, scope=()):
    base = repo.commit()
    repo.write(files)
    work = Work(Revision(Repository(repo.path), base))
    return work, in_work(work, Document(0, scope))


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", GUARD),
        ("a.py", GUARD.replace("\n", "\r\n")),
        ("a.ts", "export const f = (n: number) => {\n  if (n < 0) throw new Error();\n  return n;\n};\n"),
        ("a.go", "package a\n\nfunc f(n int) int {\n\tif n < 0 {\n\t\tpanic(n)\n\t}\n\treturn n\n}\n"),
        ("a.rs", "fn f(n: i32) -> i32 {\n    if n < 0 {\n        return 0;\n    }\n    n\n}\n"),
        ("A.java", "class A {\n  int f(int n) {\n    if (n < 0) throw new Error();\n    return n;\n  }\n}\n"),
    ],
)
def test_a_new_check_is_removed_or_flipped_in_every_language(repo, path, code):
    work, found = candidates(repo, {path: code})
    assert sorted(fault.mutation.action for fault in found) == ["flip", "remove"]
    for fault in found:
        planted = faults.plant(work.read_many([path]), [fault])[path]
        assert b"n < 0" not in planted
        assert not parse(path, planted).errors
        assert fault.home.line < fault.span.line


def test_only_the_changes_own_checks_in_source_files_are_planted(repo):
    repo.write({"a.py": GUARD})
    new = GUARD.replace("    return", "    assert n < 9\n    return")
    latin = f"# caf\xe9\n{GUARD}".encode("latin-1")
    _, found = candidates(repo, {"a.py": new, "test_a.py": GUARD, "vendor/b.py": GUARD, "c.py": latin})
    assert {(fault.span.path, fault.span.line) for fault in found} == {("a.py", 4)}


def test_files_in_scope_are_preferred(repo):
    _, found = candidates(repo, {"a.py": GUARD, "b.py": GUARD}, scope=("b.py",))
    assert {fault.span.path for fault in found} == {"b.py"}


def test_a_pass_mixes_kinds_one_to_a_function_and_the_next_takes_other_faults(bank):
    _, found = candidates(bank.repo, {"bank.py": bank.GOOD})
    first = faults.choose(found, 5, ())
    second = faults.choose(found, 5, {fault.name for fault in first})
    assert len({fault.home for fault in first}) == len(first) == 3
    assert {fault.mutation.action for fault in first} == {"remove", "flip"}
    assert {*first, *second} == set(found)


@pytest.mark.parametrize(
    ("answer", "real", "found"),
    [
        ([6, 13, 20], [], [True, True, True]),
        ([5, 12, 19], [], [True, True, True]),
        ([6, 15, 24], [], [True, True, True]),
        ([6], [], [True, False, False]),
        ([6, 6, 6], [], [True, False, False]),
        ([1, None, 90], [], [False, False, False]),
        ([6, 13], [17], [True, False, False]),
        ([6, 13, 20, *range(100, 110)], [], [False, False, False]),
    ],
)
def test_each_fault_needs_its_own_new_finding_in_its_function(bank, answer, real, found):
    work, options = candidates(bank.repo, {"bank.py": bank.GOOD})
    removals = [fault for fault in options if fault.mutation.action == "remove"]
    remarks = ([Remark("bank.py", line, "wrong") for line in lines] for lines in (answer, real))
    assert score(removals, faults.plant(work.read_many(["bank.py"]), removals), *remarks).found == found


def test_paths_and_lines_are_read_as_agents_write_them(tmp_path):
    text = """{"findings": [{"path": "TREE/a.py", "line": "3", "message": "see TREE/b.py", "severity": 1},
        {"path": "./src\\\\b.py", "line": null, "message": "m"}]}""".replace("TREE", str(tmp_path))
    assert answers.findings(text, tmp_path) == [Remark("a.py", 3, "see b.py"), Remark("src/b.py", None, "m")]


@pytest.mark.parametrize(
    "text", ["No findings.", "[]", '{"findings": null}', '{"findings": [1]}', "[" * 9999]
)
def test_anything_but_a_list_of_findings_is_no_answer(tmp_path, text):
    with pytest.raises(answers.Invalid):
        answers.findings(text, tmp_path)
