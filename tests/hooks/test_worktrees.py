"""Work that is done out of the first worktree's sight."""

import pytest

from tests.conftest import Repo
from tests.hooks.shop import DROPPED, FROZEN, REPAIRED


def add(host, name="feature", code=DROPPED, *options):
    """A new worktree, with one commit."""
    linked = object.__new__(Repo)
    linked.path = host.repo.path.parent / name
    host.repo.git("worktree", "add", "-q", *options, linked.path)
    linked.commit({"bank.py": code})
    return linked


@pytest.mark.parametrize("options", [[], ["--detach"]])
def test_a_commit_in_the_new_worktree_that_the_agent_stands_in(host, options):
    host.start()
    assert "amount > balance" in host.stop(cwd=str(add(host, "feature", DROPPED, *options).path))["reason"]


def test_a_commit_in_an_older_worktree_that_the_agent_has_entered(host):
    linked = add(host, code=DROPPED)
    host.start()
    assert host.stop(cwd=str(linked.path)) == {}
    linked.commit({"bank.py": DROPPED.replace(FROZEN, "")})
    reason = host.stop(cwd=str(linked.path))["reason"]
    assert "`frozen` is gone" in reason and "amount > balance" not in reason


@pytest.mark.parametrize("how", ["command", "edit"])
def test_a_worktree_that_the_agent_worked_in_and_left(host, how):
    host.start()
    linked = add(host)
    host.log.run("git worktree add ../feature") if how == "command" else host.log.edit(
        linked.path / "bank.py"
    )
    reason = host.stop()["reason"]
    assert reason.startswith(f"In the worktree {linked.path}, ") and "amount > balance" in reason
    linked.write({"bank.py": REPAIRED})
    assert host.stop(again=True) == {}


def test_a_new_worktree_that_the_log_does_not_tie_to_the_agent_is_only_shown_once(host):
    host.start()
    linked = add(host)
    host.log.run("git worktree list", str(linked.path)).run("git worktree add ../feature-2")
    answer = host.stop()
    assert set(answer) == {"systemMessage"} and "amount > balance" in answer["systemMessage"]
    linked.write({"notes.py": "SEEN = 1\n"})
    assert host.stop() == {}


def test_a_broken_worktree_does_not_keep_the_others_from_being_judged(host):
    host.start()
    (add(host).path / ".git").write_text("gitdir: gone\n")
    host.repo.write({"bank.py": DROPPED})
    answer = host.stop()
    assert "amount > balance" in answer["reason"] and "a worktree was not checked" in answer["systemMessage"]


def test_another_sessions_worktree_is_not_the_agents_even_when_merged(host):
    host.start()
    linked = add(host)
    host.start(session_id="s2", cwd=str(linked.path))
    assert host.stop() == {}
    host.repo.git("merge", "feature")
    assert host.stop() == {}


@pytest.mark.parametrize("is_removed", [False, True])
@pytest.mark.parametrize(
    "commands",
    [
        ["merge feature"],
        ["merge --no-ff --no-edit feature"],
        ["commit --allow-empty -m Other", "merge --no-edit feature"],
        ["commit --allow-empty -m Other", "rebase feature"],
        ["merge --squash feature", "commit -m Squashed"],
        ["reset --hard feature"],
        ["pull . feature"],
        ["switch --detach feature"],
        ["push origin feature", "fetch origin", "merge origin/feature"],
    ],
)
def test_the_agents_commits_are_judged_once_when_it_brings_them_in(host, tmp_path, commands, is_removed):
    host.repo.git("init", "-q", "--bare", tmp_path / "origin")
    host.repo.git("remote", "add", "origin", tmp_path / "origin")
    host.start()
    linked = add(host)
    host.log.run("git worktree add ../feature")
    for command in commands:
        host.repo.git(*command.split())
    if is_removed:
        host.repo.git("worktree", "remove", linked.path)
        host.repo.git("branch", "-D", "feature")
    answer = host.stop()
    assert set(answer) == {"decision", "reason"} and answer["reason"].count("The guard") == 1


@pytest.mark.parametrize(
    "commands",
    [
        ["pull origin main"],
        ["pull ../theirs main"],
        ["fetch origin", "merge --no-ff --no-edit origin/main"],
        ["fetch ../theirs main", "merge FETCH_HEAD"],
        ["fetch origin", "worktree add ../review origin/main"],
    ],
)
def test_what_others_commit_during_the_session_is_not_the_agents(host, tmp_path, commands):
    host.repo.git("clone", "-q", ".", tmp_path / "theirs")
    host.repo.git("remote", "add", "origin", tmp_path / "theirs")
    host.start()
    Repo(tmp_path / "theirs").commit({"bank.py": DROPPED})
    for command in commands:
        host.repo.git(*command.split())
    assert host.stop() == {}


@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_an_agent_in_its_own_worktree_may_catch_up_with_the_first(host, command):
    linked = add(host, code=REPAIRED)
    host.start(cwd=str(linked.path))
    host.repo.commit({"test_bank.py": None, "bank.py": DROPPED})
    linked.git(command, "-X", "theirs" if command == "merge" else "ours", "main")
    assert host.stop(cwd=str(linked.path)) == {}


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
@pytest.mark.parametrize("code", [DROPPED, None])
def test_a_file_that_git_is_told_to_overlook(host, flag, code):
    host.start()
    host.repo.git("update-index", flag, "bank.py")
    assert host.stop() == {}
    host.repo.write({"bank.py": code})
    assert "bank.py" in host.stop()["reason"]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_the_users_own_overlooked_edit_is_not_the_agents(host, flag):
    host.repo.git("update-index", flag, "bank.py")
    host.repo.write({"bank.py": DROPPED})
    host.start()
    host.repo.write({"notes.py": "SEEN = 1\n"})
    assert host.stop() == {}


def test_a_sparse_checkout_deletes_nothing(host):
    host.start()
    host.repo.git("sparse-checkout", "set", "--no-cone", "/notes.py")
    host.repo.write({"notes.py": "SEEN = 1\n"})
    assert host.stop() == {}
