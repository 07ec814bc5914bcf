import os

import pytest

from tieout.contract import load_case
from tieout.contract.candidate import open_candidate
from tieout.contract.paths import matches
from tieout.contract.stages import collateral


def problems(contract, candidate):
    loaded = load_case(contract)
    checks = collateral.check(loaded, open_candidate(loaded, candidate))
    return [f"{check.path}: {check.message.partition(',')[0]}" for check in checks if not check.passed]


def relink(path, target):
    path.unlink()
    path.symlink_to(target)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda root: (root / "__init__.py").write_text("\n"), "__init__.py: changed"),
        (lambda root: (root / "__init__.py").unlink(), "__init__.py: removed"),
        (lambda root: (root / "__init__.py").chmod(0o755), "__init__.py: made executable"),
        (lambda root: (root / "tests/water.py").touch(), "tests/water.py: added"),
        (lambda root: (root / "water.py.bak").touch(), "water.py.bak: added"),
        (lambda root: (root / ".github").touch(), ".github: added"),
        (lambda root: (root / "new").symlink_to("tests"), "new: added"),
        (lambda root: os.mkfifo(root / "pipe"), "pipe: added"),
        (lambda root: relink(root / "dangling", "./nowhere"), "dangling: pointed elsewhere"),
        (lambda root: relink(root / "__init__.py", "x"), "__init__.py: changed from a file to a symlink"),
    ],
)
def test_trees_are_compared_exactly(case, change, problem):
    for root in (case.path / "before", case.candidate):
        (root / "dangling").symlink_to("nowhere")
    assert problems(case.path, case.candidate) == []
    change(case.candidate)
    assert problems(case.path, case.candidate) == [problem]


def test_one_byte_in_a_large_file_among_many_is_found(case):
    files = {f"data/{number}": "x" for number in range(600)} | {"data/599": "x" * 2_000_000}
    case.write({f"before/{path}": text for path, text in files.items()})
    case.submit(files | {"data/599": "x" * 1_000_000 + "y" + "x" * 999_999})
    assert problems(case.path, case.candidate) == ["data/599: changed"]


def test_a_case_folder_has_no_globs(case):
    case.set(allowed_files=["*.py"])
    assert problems(case.path, case.candidate) == ["water.py: changed"]


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("    return current", "    # A comment.\n\n    return current", None),
        ("current < previous", "current <= previous", "the protected units_used changed"),
        ("def units_used", "def used", "the protected units_used is gone"),
        ("    return 900", "    import os\n    return 900", "it now imports os"),
        ("def usage", "try:\n    import os.path\nfinally:\n    pass\ndef usage", "it now imports os"),
        ("900", "__import__('os') and 900", "it now imports os"),
        ("900", "eval('900')", "it now imports or runs code named at run time"),
        ("def usage", "import json.decoder\ndef usage", None),
        ("def usage", "import jsonschema\ndef usage", "it now imports jsonschema"),
    ],
)
def test_protected_definitions_and_imports_within_an_allowed_file(case, old, new, problem):
    case.set(allowed_imports=["json"])
    case.submit({"water.py": case.source.replace(old, new)})
    assert problems(case.path, case.candidate) == ([f"water.py: {problem}"] if problem else [])


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("a.py", "a.py", "b/a.py"),
        ("a.py", "a.py", "a.py/b"),
        ("src/*.py", "src/a.py", "src/b/a.py"),
        ("src/", "src/b/a.py", "src2/a.py"),
        ("**/a.py", "a.py", "ba.py"),
        ("[id].ts", "[id].ts", "i.ts"),
    ],
)
def test_a_glob_matches_whole_paths_from_the_root(glob, inside, outside):
    assert (matches(inside, [glob]), matches(outside, [glob])) == (True, False)


def test_a_glob_allows_neither_a_new_conftest_nor_a_link_out(project):
    project.contract(allowed='["**"]')
    project.solve({"src/conftest.py": ""})
    (project.repo.path / "out").symlink_to("../elsewhere")
    found = problems(project.path, project.repo.path)
    assert found == ["out: it is a link that leaves the tree", "src/conftest.py: added"]


def test_only_the_bases_ignore_files_hide_anything(project):
    project.contract()
    project.solve({"build/out": "", "a/.gitignore": "*\n", "b": "", ".git/info/exclude": "b\n"})
    assert problems(project.path, project.repo.path) == ["a/.gitignore: added", "b: added"]


def test_a_change_that_git_was_told_to_overlook_is_found(project):
    project.contract()
    project.repo.git("update-index", "--assume-unchanged", "README")
    project.solve({"README": "CALC\n"})
    assert problems(project.path, project.repo.path) == ["README: changed"]


def test_a_submodule_is_compared_by_commit_and_content(project):
    library = type(project.repo)(project.repo.path / "library")
    library.commit({"a": "1"})
    project.base = project.repo.commit()
    project.contract()
    assert problems(project.path, project.repo.path) == []
    library.write({"a": "2"})
    assert problems(project.path, project.repo.path) == ["library: changed"]
    library.commit()
    assert problems(project.path, project.repo.commit()) == ["library: changed"]


def test_source_that_cannot_be_read_is_unknown_not_clean(project):
    project.contract(allowed='["src/"]')
    project.solve({"src/cart.rb": "require 'net/http'"})
    done = project.grade()
    assert (done.status, list(done.json["stages"].values())) == (3, [None, True, True, None])
