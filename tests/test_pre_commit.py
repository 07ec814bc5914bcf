"""The hook of .pre-commit-hooks.yaml under real pre-commit. e2e/pull_requests.py adds its install."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.hooks.shop import DROPPED, FILES, REPAIRED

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
