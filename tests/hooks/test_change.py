"""Which change is the agent's."""

import os
from pathlib import Path

import pytest

from tests.hooks.shop import DROPPED, ORIGINAL, REPAIRED
from tieout.hooks.session import home

OTHER = ORIGINAL.replace("withdraw", "transfer")


def test_the_agents_commits_are_included(host):
    host.start()
    host.repo.commit({"bank.py": DROPPED})
    host.repo.commit({"README": "bank\n"})
    assert "amount > balance" in host.stop()["reason"]


def test_with_no_start_on_record_the_change_is_the_one_since_head(host):
    host.repo.commit({"bank.py": DROPPED})
    assert host.stop() == {}
    host.repo.write({"bank.py": DROPPED.replace("<= 0", "< 0")})
    reason = host.stop()["reason"]
    assert "amount < 0" in reason and "amount > balance" not in reason


@pytest.mark.parametrize("source", ["resume", "compact"])
def test_a_session_that_starts_again_keeps_its_first_start(host, source):
    host.start()
    host.repo.commit({"bank.py": DROPPED})
    host.start(source=source)
    assert "reason" in host.stop()


@pytest.mark.parametrize("code", [DROPPED, None])
def test_the_users_uncommitted_edits_are_not_the_agents(host, code):
    host.repo.write({"bank.py": code})
    host.start()
    host.repo.write({"notes.py": "SEEN = 1\n"})
    assert host.stop() == {}
    host.repo.commit()
    assert host.stop() == {}


def test_a_check_that_the_user_had_not_committed_is_protected_too(host):
    host.repo.write({"new file.py": OTHER})
    host.start()
    host.repo.write({"new file.py": DROPPED.replace("withdraw", "transfer")})
    assert "new file.py:6" in host.stop()["reason"]


def test_reverting_the_users_uncommitted_check_is_noticed(host):
    host.repo.commit({"bank.py": DROPPED})
    host.repo.write({"bank.py": REPAIRED})
    host.start()
    host.repo.git("checkout", "bank.py")
    assert "amount > balance" in host.stop()["reason"]


@pytest.fixture
def upstream(host):
    """A branch on which someone else dropped a guard from another file."""
    host.repo.commit({"other.py": OTHER})
    host.repo.git("switch", "-qc", "upstream")
    host.repo.commit({"other.py": DROPPED.replace("withdraw", "transfer")})
    host.repo.git("switch", "-q", "main")
    host.start()


@pytest.mark.parametrize(
    "command", ["switch upstream", "merge upstream", "pull . upstream", "reset --hard upstream"]
)
def test_commits_that_arrive_are_not_the_agents(host, upstream, command):
    host.repo.git(*command.split())
    assert host.stop() == {}


@pytest.mark.parametrize(
    "commands",
    [
        ["rebase upstream"],
        ["pull --rebase . upstream"],
        ["merge --no-edit upstream"],
        ["switch upstream", "switch main"],
        ["switch -c feature"],
        ["commit --amend -m Reworded"],
        ["reset --soft HEAD~2", "commit -m Squashed"],
    ],
)
def test_the_agents_own_commit_is_still_judged_after_history_moves(host, upstream, commands):
    host.repo.commit({"bank.py": DROPPED})
    for command in commands:
        host.repo.git(*command.split())
    reason = host.stop()["reason"]
    assert "withdraw" in reason and "transfer" not in reason


def test_the_agent_may_stand_in_a_subfolder_of_a_linked_work_tree(host, tmp_path):
    host.repo.git("worktree", "add", "-q", tmp_path / "linked")
    (tmp_path / "linked/docs").mkdir()
    (tmp_path / "linked/bank.py").write_text(DROPPED)
    assert "reason" in host.stop(cwd=str(tmp_path / "linked/docs"))


def test_a_repository_with_no_commit_has_nothing_to_lose(host):
    host.repo.git("update-ref", "-d", "HEAD")
    host.start()
    assert host.stop() == {}


def test_a_damaged_record_counts_as_none(host):
    host.start()
    (record,) = Path(home()).rglob("start-*")
    record.write_text('{"commit": "')
    host.repo.write({"bank.py": DROPPED})
    assert "reason" in host.stop()


def test_the_repository_is_left_as_it_was_and_none_of_its_programs_run(host, tmp_path):
    def files():
        return {path: path.read_bytes() for path in host.repo.path.rglob("*") if path.is_file()}

    host.repo.commit({".gitattributes": "*.py filter=spy\n"})
    for key in ("filter.spy.clean", "core.fsmonitor"):
        host.repo.git("config", key, f"touch {tmp_path}/ran; cat")
    host.repo.write({"test_bank.py": (host.repo.path / "test_bank.py").read_text()})
    host.start()
    host.repo.write({"bank.py": DROPPED})
    before = files()
    assert "reason" in host.stop()
    assert files() == before
    assert not (tmp_path / "ran").exists()


def test_only_code_is_copied_at_the_start(host):
    host.repo.write({".env": "KEY=hunter2\n", "bank.py": REPAIRED})
    host.start()
    kept = [path.read_text() for path in Path(home()).rglob("*") if path.is_file()]
    assert REPAIRED in kept
    assert not any("hunter2" in text for text in kept)


def test_sessions_idle_for_a_month_are_forgotten(host):
    host.start(session_id="old")
    host.start(session_id="recent")
    os.utime(next(Path(home()).glob("sessions/old*")), (0, 0))
    host.start()
    assert sorted(path.name.split("-")[0] for path in Path(home()).glob("sessions/*")) == ["recent", "s1"]
