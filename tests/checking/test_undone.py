"""The rule `change-undone`, and the commit that added each shown loss."""

import pytest

from tests.checking.shop import LOST, WHOLE
from tieout.checking import origins, revisions
from tieout.checking.run import check_trees

TAX = "def tax(price):\n    return price * rate()\n"
ROUNDED = "def tax(price):\n    return round(price * rate(), 2)\n"
MORE = "\n\ndef close(account):\n    account.close()\n"
SUBJECT = "Refuse overdrafts and round the tax (#41)"


@pytest.fixture
def fix(repo):
    repo.commit({"bank.py": LOST, "tax.py": TAX}, "Start")
    return repo.commit({"bank.py": WHOLE, "tax.py": ROUNDED}, SUBJECT)


def overwrite(repo, message="Let accounts be closed"):
    return repo.commit({"bank.py": LOST + MORE, "tax.py": TAX}, message)


def undone(outcome):
    return [each for each in outcome.json["findings"] if each["rule"] == "change-undone"]


def test_a_stale_copy_alarms_once_for_all_its_files_and_names_the_commit(repo, check, fix):
    outcome = check(fix, overwrite(repo))
    (finding,) = undone(outcome)
    assert (outcome.status, outcome.json["findings"][0], finding["severity"]) == (1, finding, "warning")
    assert finding["message"] == f'The change undoes commit {fix[:8]}, "{SUBJECT}", in 2 files'
    assert finding["before"] == {"path": "bank.py", "line": 4, "end_line": 5}
    assert finding["related"] == [{"path": "tax.py", "line": 2, "end_line": 2}]
    assert finding["added_in"] == {"id": fix, "subject": SUBJECT}


@pytest.mark.parametrize(
    ("message", "is_said"),
    [
        ('Revert "{subject}"\n\nThis reverts commit {fix}.', True),
        ("Revert the last commit", True),
        ("Roll back yesterday's work", True),
        ("Let accounts be closed\n\n{fix:.7} broke the import job.", True),
        ("Go without #41 for now", True),
        ("Bring back overdrafts", True),
        ("Remove the insufficient funds error", True),
        ("Go without #415 for now", False),
        ("Remove an import from the tax module", False),
        ("Close accounts in a transaction, with a rollback on failure", False),
        ('Revert "Tidy"\n\nThis reverts commit {other}.', False),
    ],
)
def test_a_message_that_says_so_keeps_it_quiet(repo, check, fix, message, is_said):
    other = repo.commit({"notes.md": "tidy"}, "Tidy")
    head = overwrite(repo, message.format(subject=SUBJECT, fix=fix, other=other))
    assert len(undone(check(other, head))) == (0 if is_said else 1)


def test_the_text_of_a_pull_request_counts_as_a_message(repo, fix):
    trees = revisions.select(fix, overwrite(repo), repo.path)
    assert "change-undone" not in {f.rule for f in check_trees(*trees, message="Reverts the fix").findings}


def test_the_work_tree_alarms_unless_a_revert_is_in_progress(repo, check, fix):
    repo.write({"bank.py": LOST})
    assert len(undone(check("HEAD"))) == 1
    repo.git("checkout", ".")
    repo.git("revert", "--no-commit", fix)
    assert undone(check("HEAD")) == []


def test_a_branch_that_is_behind_is_a_note_until_a_merge_keeps_its_side(repo, check, fix):
    repo.git("checkout", "-qb", "stale", "HEAD~")
    behind = repo.commit({"bank.py": LOST + MORE})
    (note,) = undone(check("main", behind))
    assert (note["severity"], note["message"].split(",")[0]) == ("note", "The head is behind the base")
    repo.git("merge", "-s", "ours", "main")
    assert [each["severity"] for each in undone(check("main", "stale"))] == ["warning"]


@pytest.mark.parametrize(
    ("recent", "subject"),
    [(WHOLE.replace("amount", "wanted"), "Rename"), (WHOLE.replace("<= 0", "< 0"), 'Revert "Refuse zero"')],
    ids=["a refactor", "a revert"],
)
def test_some_commits_may_be_undone(repo, check, recent, subject):
    repo.commit({"bank.py": WHOLE})
    base = repo.commit({"bank.py": recent}, subject)
    assert undone(check(base, repo.commit({"bank.py": WHOLE}))) == []


def test_building_on_a_commit_may_take_back_a_detail(repo, check):
    names = ("a.py", "b.py", "c.py")
    repo.commit(dict.fromkeys(names, TAX))
    base = repo.commit(dict.fromkeys(names, ROUNDED))
    head = repo.commit(dict.fromkeys(names, ROUNDED + MORE) | {"a.py": TAX})
    assert undone(check(base, head)) == []


def test_it_is_waived_once_all_the_findings_on_its_lines_are(repo, check, fix):
    overwrite(repo)
    first, second = (each["id"] for each in check(fix).json["findings"] if each["rule"].startswith("check-"))
    repo.commit(message=f"Waive\n\nTieout-Waive: {first} the ledger service does it")
    assert undone(check(fix))[0]["severity"] == "warning"
    repo.commit(message=f"Waive\n\nTieout-Waive: {second} the ledger service does it")
    assert check(fix).status == 0


def test_its_id_survives_a_rebase(repo, check, fix):
    before = undone(check(fix, overwrite(repo)))[0]["id"]
    repo.git("reset", "--hard", f"{fix}~")
    repo.commit({"bank.py": "# Accounts.\n" + LOST})
    again = repo.commit({"bank.py": "# Accounts.\n" + WHOLE, "tax.py": ROUNDED}, "Reworded")
    assert (
        undone(check(again, repo.commit({"bank.py": "# Accounts.\n" + LOST, "tax.py": TAX})))[0]["id"]
        == before
    )


@pytest.fixture
def old_fix(repo, monkeypatch):
    """The guard is a year old, and its file was renamed since."""
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T12:00:00Z")
    repo.commit({"old.py": LOST}, "Start")
    fix = repo.commit({"old.py": WHOLE}, "Fix <b>overdrafts</b> for @ops \x1b[2J")
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    repo.commit({"old.py": None, "bank.py": WHOLE}, "Rename")
    repo.write({"bank.py": LOST})
    return fix


@pytest.mark.parametrize(
    ("form", "shown"),
    [
        ("text", "  added   {} Fix <b>overdrafts</b> for @ops \\x1b[2J\n"),
        ("markdown", "added in `{} Fix <b>overdrafts</b> for @ops \\x1b[2J`"),
        ("sarif", "Added in {} Fix <b>overdrafts</b>"),
        ("html", "<b>Added in</b> <span>{} Fix &lt;b&gt;overdrafts&lt;/b&gt; for @ops \\x1b[2J"),
    ],
)
def test_each_format_says_which_commit_added_a_loss(repo, cli, old_fix, form, shown):
    assert shown.format(old_fix[:8]) in cli("check", "HEAD", "--repo", repo.path, "--format", form).out


def test_no_commit_is_named_where_the_history_that_is_read_ends(repo, check, old_fix, tmp_path, monkeypatch):
    repo.git("clone", "-q", "--depth=2", repo.path.as_uri(), tmp_path / "shallow")
    (tmp_path / "shallow/bank.py").write_text(LOST)
    assert [each["added_in"] for each in check("HEAD", at=tmp_path / "shallow").json["findings"]] == [None]
    assert [each["added_in"]["id"] for each in check("HEAD").json["findings"]] == [old_fix]
    monkeypatch.setattr(origins, "_FOR_ALARMS", 1)
    assert [each["added_in"] for each in check("HEAD").json["findings"]] == [None]
