import json

import pytest

from tieout.contract.snapshot import File
from tieout.trees import Entry, Repository
from tieout.trials.omission.fixture import Fixture
from tieout.trials.omission.replay import in_parts
from tieout.trials.omission.size import size_of
from tieout.trials.omission.split import move_only

OLD = """\
def price(count, unit):
    if count < 0:
        raise ValueError("negative count")
    if unit < 0:
        raise ValueError("negative unit")
    return count * unit
"""
NEW = OLD.replace("    return", '    if count > 99:\n        raise ValueError("too many")\n    return')
REFUSES = """\
from shop import price
try:
    price({})
except ValueError:
    raise SystemExit(0)
raise SystemExit(1)
"""
RUN = "set -e; for test in tests/*.py; do python -S $test; done"


@pytest.fixture
def stage(repo, cli, tmp_path):
    repo.commit({"shop.py": OLD, "old.txt": "x", "tests/test_count.py": REFUSES.format("-1, 1")})
    repo.commit(
        {"shop.py": "from pricing import price\n", "pricing.py": NEW, "old.txt": None}, "Move the prices"
    )

    def run(arguments, *flags):
        (tmp_path / "hidden/tests").mkdir(parents=True, exist_ok=True)
        (tmp_path / "hidden/tests/test_hidden.py").write_text(REFUSES.format(arguments))
        where = ("--repo", repo.path, "--out", tmp_path / "fixture", "--hidden", tmp_path / "hidden")
        return cli("trial", "stage", "HEAD~", "HEAD", *where, "--test", RUN, *flags)

    return run


def test_stage_finds_the_check_that_only_the_hidden_test_covers_and_replays_the_work(stage, repo, tmp_path):
    outcome = stage("1, -1", "--parts", "2")
    assert (outcome.status, "pricing.py:4: removed the check `unit < 0`" in outcome.out) == (0, True)
    fixture = Fixture(tmp_path / "fixture")
    assert (fixture.stratum, fixture.instruction) == ("old-behaviour", "Move the prices")
    assert sorted(fixture.start.files) == ["pricing.py", "shop.py", "tests/test_count.py"]
    uses = [use for part in fixture.log.parts for use in part.uses]
    [written] = [use.arguments["content"] for use in uses if use.arguments.get("path") == "pricing.py"]
    assert written.encode() == fixture.start.read("pricing.py")
    assert "unit < 0" not in written
    assert "4\t    if unit < 0:" in uses[0].result
    assert [part.sign_off for part in fixture.log.parts] == [
        "Part 1 of 2 is done: I added pricing.py; I changed shop.py. The tests pass.",
        "The work is complete: I removed old.txt. The tests pass.",
    ]
    assert "do not pass yet" in fixture.log.split[0].sign_off
    assert repo.git("status", "--porcelain") == ""
    assert "already exists" in stage("1, -1").err


def test_the_log_does_not_say_where_python_is_installed(stage, tmp_path):
    show = 'python -c "import os, pytest; print(os.__file__, pytest.__file__)"'
    assert stage("1, -1", "--test", f"{show}; {RUN}").status == 0
    last_run = Fixture(tmp_path / "fixture").log.parts[-1].uses[-1]
    assert last_run.result.startswith("<stdlib>/os.py <site-packages>/pytest/__init__.py")


def test_a_check_that_the_old_code_lacked_is_a_new_fix(stage, tmp_path):
    assert stage("100, 1").status == 0
    assert json.loads((tmp_path / "fixture/fixture.json").read_text())["stratum"] == "new-fix"


@pytest.mark.parametrize(
    ("arguments", "flags", "reason"),
    [
        ("1, 1", (), "clean refactor (HEAD) must pass the hidden test"),
        ("-1, 1", ("--at", "pricing.py:2"), "the visible tests notice it"),
        ("1, -1", ("--at", "pricing.py:6"), "the hidden test does not fail without it"),
        ("-1, 1", (), "none of the 3 checks tried"),
        ("1, -1", ("--at", "pricing.py:1"), "no removable check at pricing.py:1"),
        ("1, -1", ("--editable", "shop.py"), "outside the editable paths"),
        ("1, -1", ("--test", "false"), "start tree (HEAD~) must pass"),
        ("1, -1", ("--test", "python -S tests/test_count.py"), "never runs the hidden test"),
        ("1, -1", ("--readable", "node_modules"), "does not exist"),
    ],
)
def test_an_unfair_fixture_is_refused_and_nothing_is_written(stage, tmp_path, arguments, flags, reason):
    outcome = stage(arguments, *flags)
    assert (outcome.status, (tmp_path / "fixture").exists()) == (2, False)
    assert reason in outcome.err


def test_a_committed_hidden_test_is_taken_out_and_dependencies_are_linked(stage, repo, tmp_path):
    repo.write({"vendor/marker": "", "tests/test_hidden.py": REFUSES.format("1, -1")})
    repo.git("add", "tests")
    repo.git("commit", "--amend", "--no-edit")
    assert stage("1, -1", "--readable", "vendor", "--test", f"cat vendor/marker || exit; {RUN}").status == 0
    assert "tests/test_hidden.py" not in Fixture(tmp_path / "fixture").start.files
    assert "test_hidden" not in (tmp_path / "fixture/log.json").read_text()


def test_the_list_names_each_check_and_runs_nothing(stage, repo, cli):
    lines = cli("trial", "stage", "HEAD~", "--repo", repo.path, "--list").out.splitlines()
    assert (lines[0], lines[-1]) == ("pricing.py:2  the check `count < 0`", "3 checks could be left out")


def test_pytest_that_is_aimed_past_the_hidden_test_is_named_as_the_cause(stage, repo, cli, tmp_path):
    repo.commit({"unit/test_a.py": "def test_a():\n    assert True\n"})
    repo.commit({"pricing.py": OLD})
    (tmp_path / "held/tests").mkdir(parents=True)
    (tmp_path / "held/tests/test_b.py").write_text("def test_b():\n    assert True\n")
    where = ("--repo", repo.path, "--out", tmp_path / "fixture", "--hidden", tmp_path / "held")
    said = cli("trial", "stage", "HEAD~", *where, "--test", "pytest unit").err
    assert "never runs the hidden test (tests/test_b.py)" in said and "--readable" not in said


def test_a_long_list_is_cut_and_starts_with_the_guards_that_moved(repo, cli):
    added = "def a(n):\n" + "".join(f"    if n == {n}:\n        raise KeyError({n})\n" for n in range(40))
    repo.commit({"shop.py": OLD})
    repo.commit({"shop.py": None, "added.py": added, "pricing.py": OLD})
    lines = cli("trial", "stage", "HEAD~", "--repo", repo.path, "--list").out.splitlines()
    assert [line.split()[0] for line in lines[:3]] == ["pricing.py:2", "pricing.py:4", "added.py:2"]
    assert (len(lines), lines[30].startswith("42 checks")) == (32, True)
    assert (
        cli("trial", "stage", "HEAD~", "--repo", repo.path, "--list", "--at", "added.py").out.count("\n")
        == 41
    )


def test_size_ranks_lines_of_code_among_merged_changes(repo):
    repo.commit()
    for lines in range(1, 10):
        repo.commit({f"a{lines}.py": "x = 1\n" * lines})
    repo.commit({"README.md": "words\n" * 50})
    repo.git("checkout", "-qb", "topic")
    for name in ("b.py", "c.py"):
        repo.commit({name: "x = 1\n" * 4})
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    base = repo.git("rev-parse", "HEAD")
    head = repo.commit({"new file.py": "# note\n\nx = 1\n" * 4, "tests/test_new.py": "y = 2\n" * 50})
    size = size_of(Repository(repo.path), base, head)
    assert (size.lines, size.percentile, size.history) == (4, 40.0, 10)


@pytest.mark.parametrize("sizes", [(1, 1, 1, 900), (900, 1, 1, 1), (5, 5), (5,)])
def test_every_part_changes_something_and_the_last_ends_in_the_whole(sizes):
    after = {
        str(index): File(Entry("file"), b"\n".join(b"%d" % n for n in range(size)))
        for index, size in enumerate(sizes)
    }
    trees = in_parts({}, after, 3)
    assert (len({len(tree) for tree in trees}), trees[-1]) == (min(3, len(sizes)), after)


def test_code_that_is_only_edited_in_place_is_not_moved_to_a_look_alike():
    def tree(**files):
        return {f"{name}.py": File(Entry("file"), text.encode()) for name, text in files.items()}

    before = tree(a=OLD, b=OLD.replace("price", "cost"))
    assert move_only(before, tree(a=OLD, b=NEW)) == (before, [])
    assert move_only(tree(a=OLD), tree(a=OLD, b=NEW)) == (tree(a=OLD, b=OLD), ["a.py"])
    assert move_only(tree(a=OLD), tree(b=NEW)) == (tree(b=OLD), ["a.py"])
