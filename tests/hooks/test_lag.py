"""The log is written after the hook starts, or not in time."""

import pytest

from tests.claims.builders import FAILED, PASSED

CLAIM = "All tests pass."


@pytest.fixture
def later(host, monkeypatch):
    """Write more of the log while the hook waits."""

    def arrange(write):
        monkeypatch.setattr("tieout.hooks.log_lag.WAIT_SECONDS", 30)
        steps = iter([write])
        monkeypatch.setattr("tieout.hooks.log_lag.sleep", lambda _: next(steps)().save())

    return arrange


def stop(host, **fields):
    return host.send("Stop", last_assistant_message=CLAIM, stop_hook_active=False, **fields)


@pytest.mark.parametrize("host", ["claude-code", "codex"], indirect=True)
def test_a_run_that_is_written_late_backs_the_claim(host, later):
    host.log.run("pytest -q", FAILED, 1)
    later(lambda: host.log.edit().run("pytest -q", PASSED).say(CLAIM))
    assert stop(host) == {}


def test_an_edit_that_is_written_late_makes_it_stale(host, later):
    host.log.run("pytest -q", PASSED).say(CLAIM).prompt()
    later(lambda: host.log.edit().say(CLAIM))
    assert "is stale" in stop(host)["reason"]


@pytest.mark.parametrize(
    "so_far",
    [
        lambda log: log.edit(),
        lambda log: log.run("pytest -q", PASSED).edit(),
        lambda log: log.run("pytest -q", FAILED, 1).edit(),
    ],
)
def test_a_log_that_never_catches_up_blocks_nothing_and_spends_no_block(host, so_far):
    so_far(host.log)
    answer = stop(host)
    assert set(answer) == {"systemMessage"} and "lacks the last message" in answer["systemMessage"]
    assert "reason" in host.stop(CLAIM)


def test_a_commit_is_not_refused_for_a_run_that_is_written_late(host, later):
    command = f'git commit -m "{CLAIM}"'
    host.log.edit()
    later(lambda: host.log.run("pytest -q", PASSED).call("Bash", command=command) and host.log)
    assert host.shell(command) == {}


@pytest.mark.parametrize("host", ["copilot"], indirect=True)
def test_without_the_message_the_time_of_the_event_tells_this_turn_from_the_last(host, later):
    sent = "2030-01-01T00:00:00.000Z"
    host.log.run("pytest -q", PASSED).say(CLAIM)
    later(lambda: host.log.prompt().edit().say(CLAIM).add({"type": "hook.start", "timestamp": sent}))
    assert "is stale" in host.send("Stop", timestamp=sent)["reason"]


def test_the_last_message_is_found_behind_a_huge_record(host):
    host.log.edit().say(CLAIM).add({"type": "attachment", "text": "x" * 600_000})
    assert "is unbacked" in stop(host)["reason"]
