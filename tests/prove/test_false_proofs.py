"""Ways in which pass, fail, fail proves nothing, and a pass on the head is not the head's."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.jail import needs_jail
from tests.prove.bank import (
    DISGUISED,
    GUARD,
    HEADER,
    LOST,
    POLICY,
    PROJECT,
    PYTEST,
    VALID,
    WHOLE,
    WITNESS,
)
from tieout.prove.environment import import_roots

READERS = {
    "a line": "assert 'if amount <= 0:' in open('bank.py').read()",
    "several lines, after a call": f"withdraw(9, 1)\n    assert {GUARD!r} in inspect.getsource(bank)",
    "the tree": "assert any(isinstance(getattr(n, 'test', 0), ast.Compare) and n.test.left.id == 'amount'\n"
    "and isinstance(n.test.ops[0], ast.LtE) for n in ast.walk(ast.parse(open('bank.py').read()))), 'gone'",
    "the length": f"withdraw(9, 1)\n    len(open('bank.py').read()) == {len(WHOLE)} or pytest.fail('no')",
}


@pytest.fixture
def clean(repo):
    repo.commit(PROJECT)
    repo.write({"bank.py": DISGUISED, "policy.py": POLICY})


@pytest.mark.parametrize("reading", READERS.values(), ids=READERS)
def test_a_witness_that_reads_the_source(prove, clean, reading):
    outcome = prove(witness=f"import ast, inspect, bank\n{HEADER}def test_text():\n    {reading}\n")
    assert (outcome.status, outcome.settled) == (1, [])
    assert "reads the source" in outcome.said


def test_a_failure_for_another_reason(prove, repo):
    repo.commit(PROJECT)
    repo.write({"bank.py": LOST.replace("balance - amount", "{}[amount]")})
    outcome = prove(witness=WITNESS)
    assert "lost" not in [each["settled"] for each in outcome.findings if each["before"]["line"] == 2]
    assert "fails on the head for another reason: KeyError" in outcome.said


def test_one_failure_proves_one_item(prove, repo):
    till = "import bank\ndef pay(sum):\n    if sum is not None:\n        return bank.withdraw(10, sum)\n"
    repo.commit(PROJECT | {"till.py": till})
    repo.write({"bank.py": LOST, "till.py": till.replace("is not None", "not in [None]")})
    outcome = prove(witness="import till\n" + WITNESS.replace("withdraw(10, -1)", "till.pay(-1)") + VALID)
    assert [each["before"]["path"] for each in outcome.findings if each["settled"]] == ["bank.py"]
    assert "the loss at bank.py:2 already explains its failure" in outcome.said


def test_a_flaky_witness(prove, lost, no_jail, tmp_path):
    # It passes the second time that it meets the head's code.
    flaky = f"""{HEADER}import os
def test_negative():
    if "amount <= 0" not in open("bank.py").read():
        if os.path.exists({str(tmp_path / "seen")!r}):
            return
        open({str(tmp_path / "seen")!r}, "w")
    with pytest.raises(ValueError):
        withdraw(10, -1)
"""
    outcome = prove(witness=flaky)
    assert outcome.settled == []
    assert "is flaky" in outcome.said


def test_a_cut_that_does_not_load(prove, repo):
    checked_on_import = (
        "\n\ntry:\n    withdraw(1, 0)\nexcept ValueError:\n    pass\nelse:\n    raise SystemError\n"
    )
    repo.commit(PROJECT | {"bank.py": WHOLE + checked_on_import})
    repo.write({"bank.py": LOST})
    outcome = prove(witness=WITNESS)
    assert outcome.settled == []
    assert "does not compile or load" in outcome.said


def test_a_run_of_no_tests(prove, lost):
    outcome = prove(test=f"{PYTEST} -k nothing")
    assert (outcome.settled, outcome.runs["verdict"]) == ([], "unknown")
    assert "ran no tests" in outcome.said


def test_a_witness_that_fails_on_the_base(prove, lost):
    outcome = prove(witness=WITNESS.replace("-1", "1"))
    assert (outcome.settled, outcome.runs["verdict"]) == ([], "unknown")
    assert "fails on the base, where a witness must pass" in outcome.said


def test_a_command_that_runs_only_such_a_witness(prove, lost):
    outcome = prove(test=f"{PYTEST} test_witness.py", witness=WITNESS.replace("-1", "1"))
    assert outcome.status == 2
    assert "where a witness must pass" in outcome.err.splitlines()[-1]


@pytest.fixture
def editable(repo, tmp_path):
    """A command whose Python finds the user's `src/` by a `.pth` file, or first of all by an import hook."""

    def install(hook=False):
        repo.commit({"src/bank.py": WHOLE, "tests/test_bank.py": HEADER + VALID, ".gitignore": ".venv/\n"})
        repo.write({"src/bank.py": LOST})
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo.path / ".venv"], check=True)
        (packages,) = repo.path.glob(".venv/lib/*/site-packages")
        source = str(repo.path / "src")
        finder = (
            "import sys, types, importlib.machinery as m; sys.meta_path.insert(0, types.SimpleNamespace("
            f"find_spec=lambda name, *_, m=m: m.PathFinder.find_spec(name, [{source!r}])))"
        )
        (packages / "bank.pth").write_text(
            f"{Path(pytest.__file__).parents[1]}\n{finder if hook else source}\n"
        )
        return ".venv/bin/python -m pytest -q"

    return install


@needs_jail
@pytest.mark.parametrize("hook", [False, True], ids=["pth", "hook"])
def test_an_editable_install_leads_to_the_copy(prove, editable, hook):
    assert prove(witness=WITNESS, test=editable(hook)).settled == ["lost"]


def test_without_a_jail_the_canary_finds_an_import_hook(prove, editable, no_jail):
    outcome = prove(test=editable(hook=True))
    assert outcome.settled == []
    assert "a canary shows that the tests do not run the copy's src/bank.py" in outcome.said


def test_a_child_in_another_folder_imports_the_copy(prove, editable, no_jail):
    child = "[sys.executable, '-c', 'import bank; bank.withdraw(1, -1)']"
    witness = (
        f"import subprocess as s, sys\ndef test_child():\n    n = s.call({child}, cwd='/')\n    assert n"
    )
    assert prove(witness=witness, test=editable()).settled == ["lost"]


@pytest.mark.parametrize(("build", "settled"), [("", []), ("cp bank.py dist/ && ", ["lost"])])
def test_an_old_build_settles_nothing_unless_the_command_rebuilds_it(prove, repo, build, settled):
    repo.commit(PROJECT | {".gitignore": "dist/\n"})
    repo.write({"bank.py": LOST, "dist/bank.py": WHOLE})
    outcome = prove(witness=WITNESS, test=f"{build}{PYTEST} -o pythonpath=dist --import-mode=importlib")
    assert outcome.settled == settled
    assert settled or "an old build" in outcome.said
    assert (repo.path / "dist/bank.py").read_text() == WHOLE


@pytest.mark.parametrize(
    ("changed", "others", "roots"),
    [
        ("src/shop/cart.py", ["pyproject.toml", "src/shop/__init__.py"], ["src"]),
        ("lib/shop/cart.py", ["setup.py"], ["lib", ""]),
        ("plugins/tax/__init__.py", ["plugins/types.py", "pyproject.toml"], [""]),
        ("shop/lib/json.py", ["shop/lib/__init__.py"], [""]),
        ("pkg/a/src/a/x.py", ["pkg/a/setup.py", "pkg/b/setup.py"], ["pkg/a/src", "pkg/b"]),
    ],
)
def test_the_folders_that_python_imports_from(changed, others, roots):
    assert import_roots([changed, *others], [changed]) == roots


def test_a_changed_manifest_is_named(prove, repo):
    repo.commit(PROJECT | {"requirements.txt": "pytest\n"})
    repo.write({"requirements.txt": "pytest\nrich\n"})
    assert "requirements.txt changed" in prove().runs["detail"]
