"""The SARIF report against what GitHub documents. e2e/pull_requests.py holds it to the official schema."""

import json
from urllib.parse import unquote

import pytest

import tieout
from tests.claims.builders import ClaudeLog
from tests.hooks.shop import DROPPED, FILES, ORIGINAL
from tests.reports.samples import HOSTILE_PATH, multiplied
from tieout.reports.check.sarif import render


def run_of(result):
    (run,) = json.loads(render(result))["runs"]
    return run


def notifications(run):
    return [each["message"]["text"] for each in run["invocations"][0]["toolExecutionNotifications"]]


def places(run, repo):
    """Each result's path and line, after proving that its region exists."""
    found = []
    for result in run["results"]:
        (location,) = result["locations"]
        path = unquote(location["physicalLocation"]["artifactLocation"]["uri"])
        region = location["physicalLocation"]["region"]
        assert not (repo.path / path).is_symlink()
        lines = (repo.path / path).read_text().splitlines()
        assert 1 <= region["startLine"] <= region["endLine"] <= len(lines)
        assert region["startColumn"] >= 1 and region["endColumn"] == len(lines[region["endLine"] - 1]) + 1
        found.append((path, region["startLine"]))
    return found


def test_every_property_that_github_requires_is_there(dropped, repo):
    run = run_of(dropped)
    rules, (result,) = run["tool"]["driver"]["rules"], run["results"]
    for rule in rules:
        assert all(
            0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription", "help")
        )
    assert rules[result["ruleIndex"]]["id"] == result["ruleId"] == "check-dropped"
    assert "It was at bank.py:6." in result["message"]["text"]
    assert places(run, repo) == [("bank.py", dropped.alarms[0].after.line)]


def test_a_fingerprint_survives_edits_around_it(dropped, repo):
    repo.write({"bank.py": "import os\n\n\n" + DROPPED})
    (before,), (after,) = run_of(dropped)["results"], run_of(tieout.check(repo=repo.path))["results"]
    assert before["locations"] != after["locations"]
    assert before["partialFingerprints"] == after["partialFingerprints"] != {}


@pytest.mark.parametrize(
    "change",
    [
        {"test_bank.py": None},
        {"test_bank.py": ""},
        {"test_bank.py": "import bank\n"},
        {"bank.py": None, "test_bank.py": None},
        {"bank.py": None, "lib/money.py": DROPPED},
    ],
)
def test_deleted_code_is_pinned_to_a_line_that_exists(repo, change):
    (repo.path / "0-link").symlink_to("README")
    repo.commit(FILES | {"bank.py": "\n" * 40 + ORIGINAL, "README": "bank\n", "0.png": b"\0"})
    repo.write(change)
    assert places(run_of(tieout.check(repo=repo.path)), repo)


def test_a_claim_is_pinned_to_a_changed_file(repo, tmp_path):
    repo.commit(FILES)
    repo.write({"notes.py": "SEEN = 1\n"})
    log = ClaudeLog(tmp_path / "a.jsonl").prompt().edit().say("All tests pass.").save()
    assert places(run_of(tieout.check(repo=repo.path, log=log)), repo) == [("notes.py", 1)]


def test_odd_paths_are_uris_and_code_is_neither_link_nor_placeholder(hostile, repo):
    run = run_of(hostile)
    (alarm,) = run["results"]
    assert places(run, repo)[0][0] == HOSTILE_PATH
    assert "a%20b/%40team%20%231" in json.dumps(alarm["locations"])
    waived = next(text for text in notifications(run) if text.startswith("Waived"))
    assert r"\[a\](" in waived and "{{0}}" in waived


def test_a_waived_finding_is_no_alert_and_the_line_hash_is_left_to_github(dropped, repo):
    key = dropped.alarms[0].id
    assert run_of(dropped)["results"][0]["partialFingerprints"] == {"tieoutId/v1": key}
    repo.write({"tieout-waivers.toml": f'[waivers]\n"{key}" = "overdrafts are allowed"\n'})
    run = run_of(tieout.check(repo=repo.path))
    assert key not in json.dumps(run["results"])
    assert any(key in text and "overdrafts are allowed" in text for text in notifications(run))


def test_what_was_not_read_or_did_not_fit_is_said(hostile):
    run = run_of(multiplied(hostile, 5200))
    said = notifications(run)
    assert len(run["results"]) == 5000
    assert "it is too large" in said[0] and said[-1].startswith("200 more findings")
