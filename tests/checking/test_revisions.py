"""What `tieout check` compares, in every kind of checkout."""

import pytest

from tests.checking.shop import LOST, TOO_LARGE, WHOLE, alarms, dropped


@pytest.fixture
def branched(repo):
    """`work` lost the guard, and `main` has since gained another one."""
    repo.commit({"bank.py": WHOLE, "docs/a.md": "a"})
    repo.git("switch", "-qc", "work")
    repo.commit({"bank.py": LOST})
    repo.git("switch", "-q", "main")
    repo.commit({"bank.py": WHOLE + "    assert account.balance >= 0\n"})
    repo.git("switch", "-q", "work")
    return repo


@pytest.mark.parametrize("args", [(), ("main...work",), ("main...",), ("HEAD~",), ("HEAD~", "work")])
def test_the_change_starts_where_the_branch_did(branched, check, args):
    outcome = check(*args)
    assert (outcome.status, alarms(outcome)) == (1, dropped())


@pytest.mark.parametrize("args", [("main..work",), ("main", "work"), ("main",)])
def test_two_dots_compare_the_ends(branched, check, args):
    entries = check(*args, "--all").json["ledger"]
    assert {each["before"]["line"] for each in entries if each["open"]} == {4, 5, 7}


@pytest.mark.parametrize("staged", [False, True])
def test_uncommitted_and_untracked_files_are_part_of_the_change(repo, check, staged):
    repo.commit({"bank.py": WHOLE})
    repo.write({"bank.py": None, "money/out.py": LOST})
    if staged:
        repo.git("add", "-A")
    status = repo.git("status", "--porcelain")
    outcome = check()
    assert alarms(outcome) == dropped()
    assert outcome.json["findings"][0]["after"]["path"] == "money/out.py"
    assert repo.git("status", "--porcelain") == status


def test_no_change_passes(repo, check):
    repo.commit({"bank.py": WHOLE})
    outcome = check()
    assert (outcome.status, outcome.json["verdict"], outcome.json["findings"]) == (0, "pass", [])


def test_a_subfolder_sees_the_whole_repository(branched, check):
    assert alarms(check(at=branched.path / "docs")) == dropped()


def test_a_linked_worktree(branched, check, tmp_path):
    branched.git("worktree", "add", "-q", "-b", "other", tmp_path / "linked", "main~")
    (tmp_path / "linked/bank.py").write_text(LOST)
    assert alarms(check(at=tmp_path / "linked")) == dropped()


def test_a_bare_repository(branched, check, tmp_path):
    branched.git("clone", "-q", "--bare", ".", tmp_path / "bare.git")
    assert alarms(check("main...work", at=tmp_path / "bare.git")) == dropped()
    assert check(at=tmp_path / "bare.git").status == 2


def test_two_folders_need_no_repository(cli, tmp_path, monkeypatch):
    for name, text in (("old", WHOLE), ("new", LOST)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "bank.py").write_text(text)
    monkeypatch.chdir(tmp_path)
    assert alarms(cli("check", "old", "new", "--format", "json")) == dropped()


def remove_blob(repo, name):
    blob = repo.git("rev-parse", name)
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()


def test_a_missing_blob_matters_only_if_its_file_changed(repo, check):
    repo.commit({"bank.py": WHOLE, "other.py": "def other():\n    pass\n", "tax.py": "RATE = 1\n"})
    repo.commit({"bank.py": LOST.replace("withdraw", "take"), "tax.py": "RATE = 2\n"})
    remove_blob(repo, "HEAD:other.py")
    remove_blob(repo, "HEAD~:tax.py")
    outcome = check("HEAD~", "HEAD")
    assert alarms(outcome) == dropped()
    assert [each["path"] for each in outcome.json["unread"]] == ["tax.py"]


def test_an_unread_file_makes_the_verdict_unknown(repo, check):
    repo.commit({"cart.py": WHOLE})
    repo.write({"cart.py": TOO_LARGE})
    outcome = check()
    assert (outcome.status, outcome.json["verdict"]) == (3, "unknown")
    assert outcome.json["unread"] == [{"path": "cart.py", "reason": "larger than 2 MB"}]


@pytest.mark.parametrize(
    "name", ["a b.py", "a\"b'.py", "a\nb.py", "-a.py", "büro/銀行.py", ":(a)*.py", "a\t.py"]
)
@pytest.mark.parametrize("committed", [False, True])
def test_any_file_name(repo, check, name, committed):
    base = repo.commit({name: WHOLE})
    repo.write({name: LOST})
    assert alarms(check(base, *([repo.commit()] if committed else []))) == dropped(name)


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("funds", "réserve").replace("positive", "plus élevé").encode("latin-1"),
    ],
)
def test_any_encoding(repo, check, encode):
    repo.commit({"bank.py": encode(WHOLE)})
    repo.write({"bank.py": encode(LOST)})
    outcome = check()
    assert (alarms(outcome), outcome.json["unread"]) == (dropped(), [])


def test_links_and_submodules_are_not_source(repo, check):
    base = repo.commit({"bank.py": WHOLE})
    (repo.path / "alias.py").symlink_to("bank.py")
    (repo.path / "dangling.py").symlink_to("nowhere")
    repo.commit({"bank.py": LOST})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{base},module.js")
    repo.git("commit", "-qm", "Add a submodule")
    for outcome in (check(base), check(base, "HEAD")):
        assert (alarms(outcome), outcome.json["unread"]) == (dropped(), [])


def test_the_users_git_config_changes_nothing_and_runs_nothing(repo, check, tmp_path):
    repo.commit({"bänk.py": WHOLE, ".gitattributes": "*.py diff=mine filter=mine\n"})
    repo.write({"bänk.py": LOST})
    plain = check().out
    for key in ("diff.external", "diff.mine.textconv", "filter.mine.clean", "core.fsmonitor", "core.pager"):
        repo.git("config", key, f"touch {tmp_path}/ran #")
    for key, value in (("core.quotepath", "true"), ("color.ui", "always"), ("diff.relative", "true")):
        repo.git("config", key, value)
    assert check().out == plain
    assert not (tmp_path / "ran").exists()


def refusal(outcome):
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    return outcome.err


def test_an_unknown_revision(branched, check):
    assert "unknown revision 'nope'" in refusal(check("nope"))
    assert "unknown revision" in refusal(check("main..--output=x"))


def test_no_repository(check, tmp_path):
    assert "not in a git repository" in refusal(check(at=tmp_path))


def test_no_commit(check):
    assert "no commit yet" in refusal(check())


def test_a_shallow_clone_with_no_merge_base(branched, check, tmp_path):
    branched.git(
        "clone", "-q", "--depth=1", "--no-single-branch", branched.path.as_uri(), tmp_path / "shallow"
    )
    assert "git fetch --unshallow" in refusal(check("origin/main...HEAD", at=tmp_path / "shallow"))


def test_no_git(branched, check, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "git is not on PATH" in refusal(check())
