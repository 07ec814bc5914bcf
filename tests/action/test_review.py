"""The Action's input `review`."""

import json

import pytest

from tests.hooks.shop import REPAIRED


@pytest.fixture
def reader(job, repo, tmp_path):
    """A command that keeps its prompt, and reports one loss."""
    repo.commit({"bank.py": REPAIRED + "\n\ndef audit():\n    report()\n"})
    answer = {"findings": [{"path": "bank.py", "line": 1, "message": "The rest is lost"}]}
    return f"cat > {tmp_path}/prompt; echo '{json.dumps(answer)}' > $TIEOUT_OUT"


def test_a_reader_gets_the_pull_requests_words_and_can_fail_the_job(job, github, reader, tmp_path):
    github.body = "Adds an audit."
    done = job("feature", github.context(review=reader))
    assert (done.status, "The rest is lost" in done.summary) == (1, True)
    assert "Adds an audit." in (tmp_path / "prompt").read_text()


@pytest.mark.parametrize(
    ("event", "options"),
    [("pull_request", {"token": ""}), ("pull_request_target", {}), ("issue_comment", {})],
)
def test_a_forks_pull_request_is_only_checked(job, github, reader, tmp_path, event, options):
    github.is_fork = True
    done = job("feature", github.context(event, review=reader, **options))
    assert (done.status, "comes from a fork" in done.summary) == (0, True)
    assert not (tmp_path / "prompt").exists()


@pytest.mark.usefixtures("reader")
def test_without_a_key_the_change_is_only_checked(job, github, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/claude").write_text("#!/bin/sh\necho 'Not logged in' >&2; exit 1\n")
    (tmp_path / "bin/claude").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:/usr/bin:/bin")
    done = job("feature", github.context(review="claude-code"))
    assert (done.status, "has no API key" in done.summary) == (0, True)
