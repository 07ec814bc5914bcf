"""The hook of .pre-commit-hooks.yaml under real pre-commit. e2e/pull_requests.py adds its install."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.hooks.shop import DROPPED, FILES, GUARD, ORIGINAL, REPAIRED

MANIFEST = Path(__file__).parent.parent / ".pre-commit-hooks.yaml"


def run(repo, *command):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, cwd=repo.path, text=True, check=False, **pipes)


@pytest.fixture
def project(repo, monkeypatch):
    """Its first commit is made with the hook installed already."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("PRE_COMMIT_HOME", raising=False)
    (hook,) = yaml.safe_load(MANIFEST.read_text())
    config = {"repos": [{"repo": "local", "hooks": [hook | {"language": "system"}]}]}
    run(repo, "pre-commit", "install").check_returncode()
    repo.commit(FILES | {".pre-commit-config.yaml": yaml.safe_dump(config)})
    return repo


def test_a_commit_that_drops_a_guard_is_refused_until_the_repair_is_staged(project):
    project.write({"bank.py": DROPPED})
    project.git("add", "bank.py")
    project.write({"bank.py": REPAIRED})
    refused = run(project, "git", "commit", "-m", "Simplify")
    assert refused.returncode == 1
    assert "amount > balance" in refused.stdout
    assert run(project, "git", "commit", "-am", "Simplify").returncode == 0


def test_a_commit_that_only_deletes_is_checked(project):
    project.git("rm", "-q", "test_bank.py")
    assert "test-deleted" in run(project, "git", "commit", "-m", "Tidy").stdout


def test_a_range_is_checked_but_not_the_merge_that_brings_it_in(project):
    project.git("switch", "-qc", "feature")
    project.write({"bank.py": DROPPED})
    project.git("commit", "--no-verify", "-qam", "Simplify")
    assert (
        "amount > balance"
        in run(project, "pre-commit", "run", "--from-ref", "main", "--to-ref", "HEAD").stdout
    )
    project.git("switch", "-q", "main")
    project.git("merge", "--no-ff", "--no-commit", "feature")
    assert run(project, "git", "commit", "-m", "Merge").returncode == 0


def test_a_guard_moved_into_a_file_that_was_never_added_is_lost(project):
    moved = "from rules import cover\n\n\n" + ORIGINAL.replace(GUARD, "    cover(balance, amount)\n")
    project.write({"bank.py": moved, "rules.py": f"def cover(balance, amount):\n{GUARD}"})
    refused = run(project, "git", "commit", "-am", "Move")
    assert (refused.returncode, "rules.py, which git does not track" in refused.stdout) == (1, True)
    project.git("add", "rules.py")
    assert run(project, "git", "commit", "-am", "Move").returncode == 0


@pytest.mark.parametrize(
    "stray", [{"scratch.c": "int main(\n", "scratch.py": "def (\n"}, {"old.py": ORIGINAL}]
)
def test_a_stray_file_does_not_block(project, stray):
    project.write({"bank.py": REPAIRED, **stray})
    assert run(project, "git", "commit", "-am", "Simplify").returncode == 0


@pytest.mark.parametrize("how", [["-a"], ["bank.py"]])
def test_git_may_stage_into_an_index_of_its_own(project, how):
    project.write({"bank.py": DROPPED})
    assert "amount > balance" in run(project, "git", "commit", "-m", "Simplify", *how).stdout


@pytest.mark.parametrize("update", [["rebase", "main"], ["merge", "--no-edit", "main"]])
def test_a_push_answers_for_its_own_commits_only(project, tmp_path, update):
    run(project, "pre-commit", "uninstall").check_returncode()
    project.commit({"other.py": ORIGINAL.replace("withdraw", "transfer")})
    project.git("init", "-q", "--bare", tmp_path / "remote.git")
    project.git("remote", "add", "origin", tmp_path / "remote.git")
    project.git("switch", "-qc", "feature")
    project.commit({"README": "bank\n"})
    project.git("push", "-q", "origin", "feature")
    project.git("switch", "-q", "main")
    project.commit({"other.py": DROPPED.replace("withdraw", "transfer")}, "A colleague's change")
    project.git("push", "-q", "origin", "main")
    project.git("switch", "-q", "feature")
    project.git(*update)
    run(project, "pre-commit", "install", "-t", "pre-push").check_returncode()
    assert run(project, "git", "push", "--force", "--dry-run", "origin", "feature").returncode == 0
    project.commit({"bank.py": DROPPED})
    refused = run(project, "git", "push", "--force", "origin", "feature")
    assert (refused.returncode, "withdraw" in refused.stdout, "transfer" in refused.stdout) == (
        1,
        True,
        False,
    )
