"""`tieout history` on real repositories."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.checking.shop import LOST, WHOLE

GUARD = '    if amount > account.balance:\n        raise ValueError("insufficient funds")\n'
FILLER = "".join(f"\n\ndef report_{n}(account):\n    return account.total_{n}\n" for n in range(8))


@pytest.fixture
def history(cli, repo):
    return lambda *args, at=None: cli("history", *args, "--repo", at or repo.path, "--format", "json")


@pytest.fixture
def lost(repo):
    repo.commit({"bank.py": WHOLE + FILLER}, "Refuse overdrafts")
    return repo.commit({"bank.py": LOST + FILLER}, "Tidy the bank")


def finding_of(report, commit):
    (found,) = (f for each in report["commits"] if each["commit"] == commit for f in each["findings"])
    return found


def missing(report):
    return [(each["commit"], each["at"]["path"]) for each in report["still_missing"]]


def test_each_commit_gets_what_check_says_of_it(repo, cli, history, lost):
    later = repo.commit({"notes.md": "hello"})
    before = repo.git("status", "--porcelain"), repo.git("rev-parse", "HEAD")
    outcome = history()
    commits = outcome.json["commits"]
    assert outcome.status == 0
    assert [(each["kind"], each["verdict"]) for each in commits] == [
        ("commit", "pass"),
        ("commit", "fail"),
        ("root", "pass"),
    ]
    assert [each["commit"] for each in commits[:2]] == [later, lost]
    checked = cli("check", f"{lost}~", lost, "--repo", repo.path, "--format", "json").json["findings"]
    assert commits[1]["findings"] == [each | {"restored_in": None} for each in checked]
    assert missing(outcome.json) == [(lost, "bank.py")]
    assert (repo.git("status", "--porcelain"), repo.git("rev-parse", "HEAD")) == before


@pytest.mark.parametrize(
    ("files", "is_restored"),
    [
        ({"bank.py": WHOLE + FILLER}, True),
        ({"bank.py": WHOLE.replace("insufficient funds", "too little money") + FILLER}, True),
        (
            {
                "bank.py": WHOLE.replace("amount > account.balance", "(\n  amount\n  > account.balance\n)")
                + FILLER
            },
            True,
        ),
        ({"bank.py": None, "money/out.py": WHOLE + FILLER}, True),
        ({"bank.py": LOST + FILLER + "\n\ndef lend(account, amount):\n" + GUARD}, False),
        ({"loans.py": "def lend(account, amount):\n" + GUARD}, False),
        ({"bank.py": LOST + "    # if amount > account.balance:\n" + FILLER}, False),
    ],
    ids=["as it was", "reworded", "wrapped", "moved", "another function", "another file", "a comment"],
)
def test_a_loss_is_restored_where_its_text_is_back_among_its_neighbours(
    repo, history, lost, files, is_restored
):
    repo.commit({"notes.md": "between"})
    later = repo.commit(files)
    report = history().json
    assert finding_of(report, lost)["restored_in"] == (later if is_restored else None)
    assert missing(report) == ([] if is_restored else [(lost, "bank.py")])


def test_a_call_is_restored_when_its_name_is_back_there_with_other_arguments(repo, history):
    old = WHOLE + "    notify_owner(account, amount)\n"
    repo.commit({"bank.py": old})
    lost = repo.commit({"bank.py": WHOLE})
    later = repo.commit({"bank.py": old.replace("(account, amount)\n", "(account.owner)\n")})
    assert finding_of(history().json, lost)["restored_in"] == later


def test_a_loss_is_followed_to_a_moved_file_and_ends_with_its_function(repo, history, lost):
    repo.commit({"bank.py": None, "money/bank.py": LOST + FILLER})
    assert missing(history().json) == [(lost, "money/bank.py")]
    repo.commit({"money/bank.py": FILLER})
    assert lost not in dict(missing(history().json))


def test_a_guard_that_runs_too_late_is_missing_until_it_moves(repo, history):
    repo.commit({"bank.py": WHOLE})
    late = repo.commit({"bank.py": LOST + GUARD})
    assert missing(history().json) == [(late, "bank.py")]
    repo.commit({"bank.py": WHOLE})
    assert late not in dict(missing(history().json))


def test_a_finding_whose_text_moved_to_another_file_is_not_called_missing(repo, history):
    repo.commit({"bank.py": WHOLE})
    route = '@app.post("/pay")\ndef handle(request, account, amount):\n' + GUARD
    moved = repo.commit({"bank.py": LOST, "api.py": route})
    report = history().json
    assert (finding_of(report, moved)["rule"], missing(report)) == ("check-dropped", [])


def test_a_guard_that_moved_into_a_helper_with_no_caller_is_missing(repo, history):
    repo.commit({"bank.py": WHOLE})
    moved = repo.commit({"bank.py": LOST, "api.py": "def cover(account, amount):\n" + GUARD})
    assert missing(history().json) == [(moved, "api.py")]


def test_a_waived_loss_is_not_listed_as_missing(repo, history, lost):
    key = finding_of(history().json, lost)["id"]
    repo.git("commit", "--amend", "-m", f"Allow overdrafts\n\nTieout-Waive: {key} they are allowed now")
    report = history().json
    assert (missing(report), report["totals"]["alarmed"]) == ([], 0)


def test_a_range_and_a_count_choose_the_commits_and_later_ones_may_still_restore(repo, history, lost):
    restoring = repo.commit({"bank.py": WHOLE + FILLER})
    last = repo.commit({"notes.md": "later"})

    def chosen(*args):
        return [each["commit"] for each in history(*args).json["commits"]]

    assert chosen("-n", 2) == chosen(f"{lost}..") == [last, restoring]
    assert chosen("HEAD~", "-n", 2) == [restoring, lost]
    report = history(f"{lost}~..{lost}").json
    assert (finding_of(report, lost)["restored_in"], report["totals"]["later"]) == (restoring, 2)


def test_a_merge_is_one_change_under_the_title_of_its_pull_request(repo, history):
    repo.commit({"bank.py": WHOLE})
    repo.git("switch", "-qc", "work")
    repo.commit({"bank.py": LOST})
    repo.commit({"notes.md": "more"})
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-ff", "work", "-m", "Merge pull request #7 from us/work\n\nTidy the bank")
    report = history().json
    merge, _ = report["commits"]
    assert (merge["kind"], merge["verdict"]) == ("merge", "fail")
    assert merge["subject"] == "Tidy the bank (Merge pull request #7)"
    assert [report["totals"][key] for key in ("compared", "alarmed", "merges", "roots")] == [1, 1, 1, 1]


@pytest.mark.parametrize(("depth", "status", "verdicts"), [(1, 3, ["unknown"]), (2, 0, ["pass", "unknown"])])
def test_the_edge_of_a_shallow_clone_is_unknown(repo, history, lost, tmp_path, depth, status, verdicts):
    repo.commit({"notes.md": "more"})
    repo.git("clone", "-q", "--bare", f"--depth={depth}", repo.path.as_uri(), tmp_path / "shallow")
    outcome = history(at=tmp_path / "shallow")
    assert (outcome.status, [each["verdict"] for each in outcome.json["commits"]]) == (status, verdicts)
    assert outcome.json["totals"]["shallow"] == 1
    assert "git fetch --unshallow" in outcome.json["commits"][-1]["skipped"]


def test_a_commit_with_a_broken_config_is_unknown_and_the_rest_go_on(repo, history, lost):
    repo.commit({"tieout.toml": "not toml"})
    repo.commit({"notes.md": "more"})
    report = history().json
    assert (report["commits"][0]["verdict"], report["totals"]["errors"]) == ("unknown", 1)
    assert "tieout.toml" in report["commits"][0]["skipped"]
    assert missing(report) == [(lost, "bank.py")]


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (("-n", "0"), "a count of 1 or more"),
        (("nowhere",), "unknown revision 'nowhere'"),
        (("HEAD..HEAD~",), "name the older end first"),
        (("--", "--output=x"), "unknown revision"),
    ],
)
def test_bad_input_names_its_cause(repo, cli, lost, args, said):
    outcome = cli("history", "--repo", repo.path, *args)
    assert (outcome.status, outcome.out) == (2, "")
    assert said in outcome.err


def test_the_text_tells_each_story_and_ends_with_the_alarm_rate(repo, cli, lost):
    restoring = repo.commit({"bank.py": WHOLE + FILLER}, "Bring the guard back")
    lines = cli("history", "--repo", repo.path).out.splitlines()
    assert lines[0] == "Lost, and restored later:"
    assert lines[3:7] == [
        f"  added     {repo.git('rev-parse', f'{lost}~')[:8]} Refuse overdrafts",
        f"  lost      {lost[:8]} Tidy the bank",
        f"  restored  {restoring[:8]} Bring the guard back",
        "  was       bank.py:4",
    ]
    assert "Still missing at HEAD, the likeliest first: none found." in lines
    assert lines[-1] == "`tieout check` would have alarmed on 1 of 2 commits (50%)."


def test_a_subject_stays_text_in_every_format(repo, cli, lost, page, tmp_path):
    subject = "<img src=x> @team \x1b[2J"
    repo.git("commit", "--amend", "-m", subject)
    shown = subject.replace("\x1b", "\\x1b")
    forms = ("text", "markdown", "sarif", "html")
    text, markdown, sarif, html = (
        cli("history", "--repo", repo.path, "--format", form).out for form in forms
    )
    assert shown in text
    assert f"- lost `{repo.git('rev-parse', 'HEAD')[:8]} {shown}`" in markdown
    (result,) = json.loads(sarif)["runs"][0]["results"]
    assert shown in result["message"]["text"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "bank.py"
    (tmp_path / "page.html").write_text(html)
    page.goto((tmp_path / "page.html").as_uri())
    assert shown in page.inner_text("article")
    assert page.locator("img").count() == 0


def test_check_points_here_only_when_nothing_changed(repo, cli, lost):
    assert "run `tieout history`" in cli("check", "HEAD", "--repo", repo.path).out
    assert "tieout history" not in cli("check", "HEAD~", "--repo", repo.path).out


@pytest.mark.skipif(len(getattr(os, "sched_getaffinity", lambda _: ())(0)) < 2, reason="it needs two cores")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_the_command(ending):
    script = """
import time
from tieout.history.workers import results
for _ in results(time.sleep, [0, 600, 600]):
    print("started", flush=True)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    script = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler){script}"
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as child:
        assert child.stdout.readline() == b"started\n"
        child.send_signal(ending)
        # The workers hold the pipes, so this returns only when they are gone.
        child.communicate(timeout=60)
    assert child.returncode == -ending
