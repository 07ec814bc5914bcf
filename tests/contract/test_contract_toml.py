"""Contracts for real repositories: commands, drafts and the contract that `check` reads from the base."""

import signal
import subprocess
import sys
import time

import pytest

from tieout.contract import grade_change, load_case
from tieout.errors import TieoutError
from tieout.trees import Folder, Repository, Revision, WorkTree

HELD_OUT = "from calc import new\ndef test_doubles(): assert new(2) == 4\n"


def behavior(project, tables, keys=""):
    project.contract(keys, tables)
    project.solve()
    return project.grade().json["stages"]["behavior"]


@pytest.mark.parametrize(
    ("command", "extra", "answer"),
    [
        ("echo a", "", True),
        ("exit 1;", "", False),
        ("no-such-program", "", None),
        ("no-such-program;", "", None),
        ("kill -9 $$", "", None),
        ("echo a; echo done", 'ends_with = "done"', True),
        ("echo a", 'ends_with = "done"', None),
        ("echo b; echo a", 'prints = ["a", "b"]', True),
        ("echo a; echo b; exit 1", 'prints = ["a", "b"]', None),
        ("echo a; echo b; echo a", 'prints = ["a", "b"]', False),
        ("true", 'prints = ["a", "b"]', False),
    ],
)
def test_a_validator_passes_only_with_a_recognised_answer(project, command, extra, answer):
    assert behavior(project, f'[[validators]]\ncommand = "{command}"\n{extra}') is answer


def test_a_timeout_is_null(project):
    assert behavior(project, '[[validators]]\ncommand = "sleep 60"', "timeout = 0.2") is None


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("echo ok a; echo ok b; echo 1..2", True),
        ("echo ok a; echo not ok b; echo 1..2", False),
        ("echo ok a; echo 1..1", False),
        ("echo ok a; echo ok a; echo ok b; echo 1..3", False),
        ("echo ok a; echo ok b; echo ok c; echo 1..3", False),
        ("echo ok a; echo 'ok b # SKIP'; echo 1..2", False),
        ("echo ok a; echo ok b; echo 1..2; exit 1", None),
        ("echo All tests passed;", None),
    ],
)
def test_exactly_the_expected_tests_must_pass(project, command, answer):
    assert (
        behavior(project, f'[[tests]]\nrunner = "tap"\ncommand = "{command}"\nexpected = ["a", "b"]')
        is answer
    )


def test_without_a_list_the_base_says_which_tests_are_expected(project):
    table = '[[tests]]\nrunner = "tap"\ncommand = "echo ok a; echo 1..2; {}"'
    assert behavior(project, table.format("echo ok b")) is True
    assert behavior(project, table.format("! grep -q old src/calc.py || echo ok b")) is False
    assert behavior(project, table.format("grep -q new src/calc.py")) is None


def test_a_planted_report_is_not_read(project):
    project.repo.write({"out.xml": '<testsuite><testcase name="a"/></testsuite>'})
    table = '[[tests]]\nrunner = "junit"\ncommand = "{}"\nreports = "*.xml"\nexpected = ["a"]'
    assert behavior(project, table.format("true")) is None
    project.repo.write({"made": (project.repo.path / "out.xml").read_text()})
    assert behavior(project, table.format("cp made new.xml")) is True


def test_the_bases_tests_run_on_the_new_code_whatever_became_of_them(project):
    test = "import calc\ndef test_doubles(): assert (getattr(calc, 'new', None) or calc.old)(2) == 4\n"
    project.base = project.repo.commit({"tests/test_calc.py": test})
    project.contract(
        tables='[[tests]]\nrunner = "pytest"\ncommand = "python -m pytest"\nfrom_base = ["tests/"]',
        allowed='["**"]',
    )
    project.solve({"tests/test_calc.py": "def test_doubles(): pass"})
    assert project.grade().status == 0
    project.repo.write({"src/calc.py": project.AFTER.replace("* 2", "* 3")})
    assert project.grade().json["failure_class"] == "behavior"


@pytest.mark.parametrize(("command", "answer"), [("true", True), ("false", False), ("no-such-program", None)])
def test_a_build_command_decides_the_first_stage(project, command, answer):
    project.contract(tables=f'{project.NO_TESTS}[[compiles]]\ncommand = "{command}"')
    assert project.grade().json["stages"]["compiles"] is answer


def test_dependencies_and_variables_are_there_when_listed(project):
    project.repo.write({"node_modules/dep": "here"})
    keys = 'readable = ["node_modules"]\nenvironment = { MODE = "test" }'
    project.contract(
        keys, '[[validators]]\ncommand = "echo $MODE; cat node_modules/dep"\nprints = ["test", "here"]'
    )
    project.solve()
    assert project.grade().status == 0


def test_a_read_only_task_passes_with_the_right_answer_and_no_other_change(project):
    shape = '[[shape]]\nkind = "answer"\nin_file = "ANSWER"\nlines = ["src/calc.py"]'
    project.contract(tables="", shape=shape, allowed="[]")
    assert project.grade().json["failure_class"] == "shape"
    project.repo.write({"ANSWER": "src/calc.py\n"})
    assert project.grade().status == 0
    project.solve()
    assert project.grade().json["failure_class"] == "collateral"


def test_a_grammar_gap_that_the_base_has_too_is_not_the_candidates_fault(project):
    gap = 'export type * from "./types";\n'
    project.base = project.repo.commit({"a.ts": gap + "function old() {}\n"})
    project.contract(
        allowed='["a.ts"]', shape=project.SHAPE.replace("src/calc.py", "a.ts").replace("new", "fresh")
    )
    project.repo.write({"a.ts": gap + "function fresh() {}\n"})
    assert project.grade().status == 0
    project.repo.write({"a.ts": gap + "function fresh( {}\n"})
    assert project.grade().json["failure_class"] == "compiles"


def test_the_text_report_names_the_stage_and_keeps_foreign_text_harmless(project, cli, without_bubblewrap):
    project.contract()
    project.repo.write({"\x1b[2Jnotes": ""})
    assert cli("contract", "grade", project.path, project.repo.path).out == (
        "compiles    pass    every changed source file parses\n"
        "behavior    pass    `true` succeeded\n"
        "shape       fail\n"
        "  src/calc.py: the function new is not defined\n"
        "collateral  fail\n"
        "  \\x1b[2Jnotes: added, and not among the allowed files\n"
        "\n"
        f"FAIL at shape: {project.repo.path} against contract\n"
        "The contract is not frozen; the candidate ran with no isolation.\n"
    )


def test_an_interrupt_leaves_the_users_tree_whole_and_no_scratch_behind(project, tmp_path, monkeypatch):
    project.contract(tables='[[validators]]\ncommand = "rm README; touch started; sleep 60"')
    before = Folder(project.repo.path).read_many(["README", "src/calc.py"])
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    # A shell that runs the suite in the background has SIGINT ignored.
    script = "import signal, sys, tieout.cli.main as cli; signal.signal(2, signal.default_int_handler)"
    command = [
        sys.executable,
        "-c",
        f"{script}; sys.exit(cli.main())",
        "contract",
        "grade",
        project.path,
        "HEAD",
    ]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not list(scratch.glob("*/candidate/started")):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
    assert (process.returncode, list(scratch.iterdir())) == (130, [])
    assert Folder(project.repo.path).read_many(before) == before


def test_a_draft_loads_cannot_pass_and_is_never_overwritten(project, cli, monkeypatch):
    monkeypatch.chdir(project.repo.path)
    assert cli("contract", "init", "../contract").status == 0
    drafted = load_case(project.path)
    assert (drafted.base.commit, drafted.allowed_files) == (project.base, ("src/calc.py",))
    assert project.grade().json["stages"]["shape"] is False
    assert cli("contract", "init", "../contract").status == 2


def test_a_draft_names_the_products_latest_file_and_not_its_tooling(repo, cli):
    around = ["docs/conf.py", "setup.py", "a.config.js", *(f"examples/{n}.py" for n in "abcd"), "extra/x.py"]
    repo.commit(dict.fromkeys([*around, "src/shop/__init__.py", "src/shop/a.py", "src/shop/cart.py"], ""))
    repo.commit({"src/shop/cart.py": "A = 1\n"})
    repo.commit(dict.fromkeys(around, "// 1\n"))
    cli("contract", "init", repo.path / "contract")
    assert load_case(repo.path / "contract").allowed_files == ("src/shop/cart.py",)


@pytest.fixture
def committed_contract(project, cli):
    project.path = project.repo.path / "contract"
    tables = '[[tests]]\nrunner = "pytest"\ncommand = "pytest held"\nheld_out = "hidden"'
    project.contract(tables=tables, allowed='["**"]', files={"hidden/held/test_calc.py": HELD_OUT})
    cli("contract", "freeze", project.path)
    return Revision(Repository(project.repo.path), project.repo.commit())


def test_a_contract_inside_the_repository_is_no_part_of_the_work(project, committed_contract):
    project.solve()
    assert project.grade().status == 0
    assert (
        grade_change(committed_contract, WorkTree(committed_contract.repository), "contract").verdict
        == "pass"
    )


def test_a_change_is_graded_by_the_contract_in_its_base(project, committed_contract):
    wrong = project.AFTER.replace("* 2", "* 3")
    project.solve({"src/calc.py": wrong, "contract/hidden/held/test_calc.py": HELD_OUT.replace("4", "6")})
    head = Revision(committed_contract.repository, project.repo.commit())
    stages = grade_change(committed_contract, head, "contract/contract.toml").stages
    assert (stages["behavior"], stages["collateral"]) == (False, False)
    with pytest.raises(TieoutError, match=r"test_calc.py \(changed\)"):
        grade_change(head, head, "contract")
    with pytest.raises(TieoutError, match="holds no contract"):
        grade_change(head, head, "elsewhere")


def test_a_held_out_test_that_skips_on_the_base_is_still_expected(project):
    files = {
        "held/test_a.py": "def test_a(): pass",
        "held/test_b.py": "import pytest\npytest.importorskip('b')\ndef test_b(): pass",
    }
    project.contract(
        tables='[[tests]]\nrunner = "pytest"\ncommand = "pytest"\nheld_out = "held"', files=files
    )
    project.solve()
    assert "skipped or not run: test_b.py::test_b" in project.grade().out
