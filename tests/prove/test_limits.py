"""Bad input, limits, and what a run may touch."""

import compileall
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.jail import needs_jail
from tests.prove.bank import HEADER, PROJECT, PYTEST, VALID, WITNESS
from tieout.prove.copy import Copy
from tieout.trees import Memory


@pytest.mark.parametrize(
    ("command", "output", "remedy"),
    [
        ("no-such-runner -q", "not found", "install that program"),
        (f"{PYTEST} tests/test_new.py", "tests/test_new.py", "give a new test with --witness"),
        (f"{sys.executable} -c 'import absent'", "No module named", "install the base's dependencies"),
        (r"printf '\033[2J\033]0;title\007'; exit 3", r"\x07", "with status 3"),
        ("yes", "| y", "prints too much"),
        (" ", "", "is empty"),
    ],
)
def test_a_command_that_fails_on_the_base_is_refused_with_its_output(prove, lost, command, output, remedy):
    outcome = prove(test=command)
    assert (outcome.status, outcome.out) == (2, "")
    assert output in outcome.err
    assert remedy in outcome.err.splitlines()[-1]
    assert "\x1b" not in outcome.err


def test_tests_that_fail_on_the_base_do_not_count_and_do_not_pass(prove, repo):
    repo.commit(PROJECT | {"tests/test_db.py": "def test_db():\n    import absent\n"})
    outcome = prove()
    assert outcome.status == 3
    assert "No module named 'absent'" in outcome.runs["detail"]
    assert "install the base's dependencies" in outcome.runs["detail"]


def test_a_command_that_names_no_test_settles_nothing(prove, repo):
    repo.commit(PROJECT)
    outcome = prove(test="echo all 12 tests passed")
    assert outcome.status == 3
    assert "JUnit XML" in outcome.runs["detail"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"witness": ""}, "is empty"),
        ({"witness": b"\x7fELF\0\0"}, "is not text"),
        ({"witness": "#" * (2 << 20)}, "larger than 1 MiB"),
        ({"witness": WITNESS, "place": "../up.py"}, "cannot go to"),
        ({"witness": WITNESS, "place": "bank.py"}, "would replace"),
        ({"witness": WITNESS, "place": "bank.py/test_a.py"}, "would replace"),
    ],
)
def test_a_bad_witness_is_refused(prove, lost, options, cause):
    outcome = prove(**options)
    assert outcome.status == 2
    assert cause in outcome.err


def test_a_partial_clone_is_run_without_the_files_that_it_lacks(cli, repo, tmp_path):
    repo.commit(PROJECT | {"media/film.bin": "frames"})
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = tmp_path / "clone"
    repo.git("clone", "-q", "--filter=blob:none", "--sparse", f"file://{repo.path}", clone)
    repo.git("-C", clone, "sparse-checkout", "add", "tests")
    outcome = cli("prove", "HEAD", "--repo", clone, "--test", PYTEST)
    assert outcome.status == 0, outcome.err
    assert "1 passing on the base" in outcome.out


def test_the_budget_ends_a_run(prove, lost):
    outcome = prove("--budget", "1", test="sleep 600")
    assert (outcome.status, outcome.runs["verdict"]) == (1, "unknown")
    assert "the budget of 1 s ran out" in outcome.said


def passes(prove, repo, body):
    repo.commit({"test_it.py": f"import os, pathlib, socket, pytest\ndef test_it():\n    {body}\n"})
    outcome = prove()
    assert (outcome.status, outcome.err and "sandbox" not in outcome.err) == (0, ""), outcome.err
    return outcome.runs["detail"].startswith("1 passing")


def test_memory_is_limited(prove, repo):
    limit = "resource.getrlimit(resource.RLIMIT_DATA)[1]"
    assert passes(prove, repo, f"import resource; assert 0 < {limit} < os.sysconf('SC_PHYS_PAGES') * 4096")


def test_tests_get_the_users_variables_but_a_scratch_home_and_no_tokens(
    prove, repo, monkeypatch, scratch_home
):
    monkeypatch.setenv("SHOP_A", "test")
    monkeypatch.setenv("SHOP_TOKEN", "made-up")
    body = "(pathlib.Path.home() / '.shop').touch(); "
    body += "assert [n for n in os.environ if 'SHOP' in n] == ['SHOP_A']"
    assert passes(prove, repo, body)
    assert not (scratch_home / ".shop").exists()


@needs_jail
def test_tests_have_only_loopback_and_cannot_see_the_checkout(prove, repo):
    names = "[name for _, name in socket.if_nameindex() if name.startswith(('lo', 'e', 'w'))]"
    assert passes(prove, repo, f"assert {names} == ['lo'] and os.listdir({str(repo.path)!r}) == []")


def test_nothing_of_an_earlier_tree_or_run_is_left_in_the_copy(tmp_path):
    base, head = (
        Memory({"a.py": b"1", "old/b.py": b"", "same.py": b"s"}),
        Memory({"a.py": b"2", "same.py": b"s"}),
    )
    copy = Copy(tmp_path / "copy", base, head, Memory({}), ())
    copy.become(base, {"witness.py": b"w"})
    (copy.root / "__pycache__").mkdir()
    (copy.root / "__pycache__/a.pyc").write_text("stale")
    (copy.root / "same.py").write_text("x")
    copy.become(head, {})
    assert {path.name: path.read_text() for path in copy.root.rglob("*")} == {"a.py": "2", "same.py": "s"}


def test_only_the_bytecode_of_unchanged_files_is_kept(tmp_path):
    base, head = (Memory({"pkg/edited.py": text, "pkg/same.py": b"s"}) for text in (b"1", b"2"))
    copy = Copy(tmp_path / "copy", base, head, Memory({}), ())
    copy.become(base, {})
    compileall.compile_dir(copy.root, quiet=1)
    copy.become(head, {})
    assert [path.name.partition(".")[0] for path in copy.root.rglob("*.pyc")] == ["same"]


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_the_tree_whole_and_no_copy(repo, lost, tmp_path, sent):
    repo.write({"tests/test_bank.py": HEADER + VALID + "# Not committed.\n"})
    before = repo.git("diff")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [
        sys.executable,
        "-m",
        "tieout",
        "prove",
        "HEAD",
        "--test",
        "rm bank.py; touch started; sleep 600",
    ]
    with subprocess.Popen(
        command,
        cwd=repo.path,
        env=os.environ | {"TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),  # noqa: PLW1509
    ) as process:
        while process.poll() is None and not list(scratch.glob("*/tree/started")):
            time.sleep(0.05)
        process.send_signal(sent)
    assert process.returncode == 130
    assert (repo.git("diff"), list(scratch.iterdir())) == (before, [])
