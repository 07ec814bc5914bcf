"""The intent comes from the pull request's label, body or title."""

import json
from pathlib import Path

import pytest

from tests.hooks.shop import ORIGINAL
from tieout.action.event import PullRequest
from tieout.action.intent import declared
from tieout.config import Config


@pytest.mark.parametrize(
    ("title", "body", "labels", "configured", "intent"),
    [
        ("Tidy the bank", "", ["bug"], None, None),
        ("Tidy the bank", "", [], "change", "change"),
        ("refactor(bank): split it", "", [], "change", "refactor"),
        ("[Refactor] Split it", "", [], None, "refactor"),
        ("refactor!: drop the old API", "", [], None, "change"),
        ("Fix: allow overdrafts", "", [], None, "change"),
        ("docs: say how to refactor", "", [], None, None),
        ("refactor: split it", "Why\r\n\r\ntieout-intent: change\r\n", [], None, "change"),
        ("Split it", "<!--\nTieout-Intent: refactor\n-->", [], None, None),
        ("fix: split it", "Tieout-Intent: change", ["Type: Refactoring"], None, "refactor"),
        ("refactor: split it", "", ["tieout: change"], None, "change"),
        ("Split it", "", ["needs-refactor", "breaking change"], None, None),
        ("fix: split it", "Tieout-Intent: change", ["tieout: change"], "refactor", "refactor"),
    ],
)
def test_what_is_declared(title, body, labels, configured, intent):
    assert declared(PullRequest("", "", title, body, labels, "", ""), Config(intent=configured)) == intent


@pytest.mark.parametrize(
    ("title", "intent"), [("fix: allow overdrafts", None), ("refactor: split it", "refactor")]
)
def test_an_author_who_cannot_waive_cannot_lower_alarms_either(title, intent):
    pull = PullRequest("", "", title, "Tieout-Intent: change", ["tieout: change"], "", "")
    assert declared(pull, Config(self_waivers=False)) == intent


@pytest.mark.parametrize("has_token", [False, True])
def test_a_refactor_passes_only_when_nothing_is_open(job, repo, github, has_token):
    repo.commit({"bank.py": ORIGINAL.replace("must be positive", "must be above zero")})

    def run():
        return job("feature", github.context(**({} if has_token else {"token": ""})))

    github.title = "fix: say it plainly"
    assert run().status == 0
    github.labels = ["refactor"]
    done = run()
    (finding,) = json.loads(Path(done.outputs["json"]).read_text())["findings"]
    assert done.status in (1, 3)
    assert f"Tieout-Waive: {finding['id']}" in done.summary
