"""The Action's own step on shallow clones. e2e/pull_requests.py adds its install step and actionlint."""

import json
import re
from pathlib import Path

import pytest

import tieout
from tests.checking.shop import TOO_LARGE
from tests.hooks.shop import DROPPED, ORIGINAL, REPAIRED
from tests.runner import ACTION

PULL = {"github.base_ref": "main"}


@pytest.mark.parametrize(("ref", "depth"), [("feature", 1), ("refs/pull/1/merge", 1), ("feature", 0)])
def test_a_pull_request_answers_for_its_own_commits_only(job, repo, ref, depth):
    repo.commit({"bank.py": DROPPED})
    repo.commit({"README": "bank\n"})
    repo.git("switch", "-q", "main")
    repo.commit({"other.py": DROPPED.replace("withdraw", "transfer")})
    repo.git("switch", "-q", "--detach")
    repo.git("merge", "-q", "--no-edit", "feature")
    repo.git("update-ref", "refs/pull/1/merge", "HEAD")
    done = job(ref, PULL, depth=depth)
    assert (done.status, done.outputs["verdict"]) == (1, "fail")
    assert done.outputs.keys() == ACTION["outputs"].keys()
    assert "withdraw" in done.summary and "transfer" not in done.summary
    assert re.search(r"(?m)^::(error|warning) file=bank.py,line=\d+,title=tieout check-dropped", done.log)
    assert len(json.loads(Path(done.outputs["sarif"]).read_text())["runs"][0]["results"]) == 1


def test_a_waiver_deep_in_a_long_branch_is_found(job, repo):
    repo.write({"bank.py": DROPPED})
    (alarm,) = tieout.check(repo=repo.path).alarms
    repo.commit(message=f"Allow overdrafts\n\nTieout-Waive: {alarm.id} they are allowed now")
    for _ in range(55):
        repo.git("commit", "-q", "--allow-empty", "-m", "More")
    done = job("feature", PULL)
    assert done.status == 0
    assert "they are allowed now" in done.summary


@pytest.mark.parametrize(
    ("context", "status"),
    [
        ({"github.event.before": "FIRST"}, 0),
        ({"github.event.merge_group.base_sha": "FIRST"}, 0),
        ({"github.event.before": "0" * 40, "github.event.repository.default_branch": "main"}, 1),
        ({"inputs.base": "HEAD~1", **PULL}, 0),
        ({"inputs.base": "origin/main"}, 1),
    ],
)
def test_other_events_find_their_base(job, repo, context, status):
    first = repo.commit({"bank.py": DROPPED})
    repo.commit({"README": "bank\n"})
    assert (
        job("feature", {key: value.replace("FIRST", first) for key, value in context.items()}).status
        == status
    )


@pytest.mark.parametrize("context", [{}, {"inputs.base": "nowhere"}, {"inputs.base": "--all; $(exit 9)"}])
def test_without_a_base_it_fails_with_one_line(job, context):
    done = job("feature", context)
    assert (done.status, done.log.count("\n"), done.outputs) == (2, 1, {})
    assert done.log.startswith("::error title=tieout::")


def test_an_unread_file_does_not_pass(job, repo):
    repo.commit({"cart.py": TOO_LARGE})
    done = job("feature", PULL)
    assert (done.status, done.outputs["verdict"]) == (3, "unknown")


def test_the_change_can_neither_run_nor_speak_to_the_runner(job, repo):
    repo.commit({"bank.py": REPAIRED, "json.py": "raise SystemExit(9)\n", "##[error]a.py": TOO_LARGE})
    done = job("feature", PULL)
    assert done.status == 3
    assert re.fullmatch(r"(?s)::stop-commands::(\w+)\n.*##\[error\].*\n::\1::\n", done.log)


@pytest.mark.parametrize("depth", [0, 1])
@pytest.mark.parametrize("options", [{"only": "docs"}, {"omit": "blob:none"}, {"omit": "tree:0"}])
def test_a_sparse_or_partial_checkout_is_completed(job, repo, options, depth):
    repo.git("switch", "-qC", "main", repo.commit({"core/money.py": ORIGINAL, "docs/a.md": "a"}))
    repo.git("switch", "-q", "feature")
    repo.commit({"core/money.py": DROPPED})
    done = job("feature", PULL, depth=depth, **options)
    assert (done.status, "Unread" in done.summary, "the whole new tree" in done.summary) == (1, False, True)


def test_a_container_job_trusts_the_runners_checkout(job, repo, monkeypatch):
    repo.commit({"bank.py": DROPPED})
    repo.git("config", "--global", "safe.directory", repo.path / ".git")
    done = job("feature", PULL, lambda: monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"))
    assert (done.status, done.outputs["verdict"]) == (1, "fail")
