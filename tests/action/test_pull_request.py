"""The Action and its pull request: events, reviewers who accept findings, and the comment."""

import json
import re
from pathlib import Path

import pytest
import yaml

import tieout
from tests.hooks.shop import DROPPED, ORIGINAL, REPAIRED
from tests.runner import ROOT


def on_main(repo, files):
    repo.git("switch", "-q", "main")
    repo.commit(files)
    repo.git("switch", "-q", "feature")


@pytest.mark.parametrize("event", ["pull_request_target", "issue_comment"])
def test_a_job_on_the_base_fetches_the_head_and_does_not_check_it_out(job, repo, github, tmp_path, event):
    repo.commit({"bank.py": DROPPED})
    done = job("main", github.context(event))
    assert (done.status, "amount > balance" in done.summary) == (1, True)
    assert (tmp_path / "workspace/bank.py").read_text() == ORIGINAL


def test_the_base_is_never_compared_with_itself(job, repo, github):
    repo.commit({"bank.py": DROPPED})
    done = job("main", github.context())
    assert (done.status, "nothing to compare" in done.log) == (2, True)


def test_a_job_that_holds_secrets_grades_no_contract(job, repo, github):
    on_main(repo, {"tieout.toml": 'contract = "contract"\n'})
    repo.commit({"bank.py": REPAIRED})
    done = job("main", github.context("pull_request_target"))
    assert (done.status, "not graded" in done.summary) == (3, True)


@pytest.fixture
def line(job, repo):
    """The branch drops a guard and waives that itself, and `main` has since forbidden self-waivers."""
    repo.write({"bank.py": DROPPED})
    text = f"Tieout-Waive: {tieout.check(repo=repo.path).alarms[0].id} overdrafts are allowed now"
    repo.commit(message=f"Allow overdrafts\n\n{text}")
    on_main(repo, {"tieout.toml": "self-waivers = false\n"})
    return text


@pytest.mark.parametrize(
    ("event", "how"),
    [
        ("pull_request", {}),
        ("pull_request_target", {"editor": "colleague"}),
        ("pull_request_review", {"state": "APPROVED"}),
        ("merge_group", {}),
    ],
)
def test_a_colleague_accepts_a_finding_in_a_comment_or_a_review(job, github, line, event, how):
    for _ in range(3):
        github.say("visitor", "Thanks")
    github.say("colleague", f"Agreed with Finance.\r\n\r\n{line}\r\n", **how)
    done = job("feature", github.context(event))
    assert (done.status, "from colleague" in done.summary) == (0, True)


def test_no_one_else_can_accept_it(job, github, line):
    github.say("author", line)
    github.say("visitor", line)
    github.say("github-actions", line)
    github.say("colleague", line, editor="author")
    github.say("colleague", line, state="DISMISSED")
    github.say("colleague", f"> {line}\n\nNo.")
    github.say("maintainer", line.replace("overdrafts are allowed now", "REASON"))
    github.say(None, line)
    done = job("feature", github.context())
    report = json.loads(Path(done.outputs["json"]).read_text())
    assert (done.status, len({each["why"] for each in report["ignored_waivers"]})) == (1, 6)
    assert f"`{line[:22]} REASON`" in done.summary


def test_a_later_push_cannot_stretch_what_was_accepted(job, repo, github, line):
    github.say("colleague", line)
    repo.commit({"bank.py": DROPPED.replace("amount <= 0", "False")})
    assert job("feature", github.context()).status == 1


def test_a_token_that_cannot_read_the_reviews_is_named(job, github, line):
    done = job("feature", github.context(token="expired"))
    assert (done.status, "`pull-requests: read`" in done.log) == (1, True)


def test_the_comment_is_this_jobs_own_and_is_kept_up_to_date(job, repo, github):
    comments, context = github.remarks["comments"], lambda: github.context(comment="true")
    repo.commit({"bank.py": REPAIRED})
    assert (job("feature", context()).status, comments) == (0, [])
    repo.commit({"bank.py": DROPPED})
    job("feature", context())
    github.say("github-actions", "Coverage is 80%")
    job("feature", context() | {"github.job": "another"})
    repo.commit({"bank.py": REPAIRED})
    job("feature", context())
    said = [re.search("PASS|FAIL|Coverage", each["body"])[0] for each in comments]
    assert said == ["PASS", "Coverage", "FAIL"]


def test_a_forks_token_cannot_comment_and_the_verdict_stands(job, repo, github):
    repo.commit({"bank.py": DROPPED})
    github.refused = ("add",)
    done = job("feature", github.context(comment="true"))
    assert done.status == 1
    assert re.search("(?m)^::warning title=tieout::cannot comment .*pull_request_target", done.log)


def test_the_manuals_workflows_have_the_permissions_that_github_asks_for():
    page = (ROOT / "docs/pull-requests.md").read_text()
    workflows = {text: yaml.safe_load(text) for text in re.findall(r"(?s)```yaml\n(on:.*?)```", page)}
    (scanning,) = (each for text, each in workflows.items() if "upload-sarif" in text)
    (commenting,) = (each for text, each in workflows.items() if "comment: true" in text)
    assert scanning["permissions"].items() >= {"actions": "read", "security-events": "write"}.items()
    assert commenting["permissions"]["pull-requests"] == "write"
    assert "pull_request_target" in commenting[True]  # YAML reads the key `on` as true.
