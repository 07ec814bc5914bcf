"""Codex's logs as it files them: by day, compressed, and continued in other files."""

import sys

import pytest

from tests.claims.builders import FAILED, PASSED, CodexLog
from tieout.claims.audit import audit_logs
from tieout.claims.live import judge_turn

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


@pytest.fixture
def rollout(tmp_path):
    def make(day, thread, store="", **meta):
        folder = tmp_path / "codex" / (store or f"sessions/2026/03/{day:02}")
        return CodexLog(folder / f"rollout-2026-03-{day:02}T09-00-00-{thread}.jsonl", id=thread, **meta)

    return make


def spawned_by(thread):
    return {"subagent": {"thread_spawn": {"parent_thread_id": thread}}}


def compress(path):
    (packed := path.with_name(f"{path.name}.zst")).write_bytes(zstd.compress(path.read_bytes()))
    path.unlink()
    return packed


def verdicts(*paths):
    return [claim.verdict for claim in audit_logs(paths).claims]


@pytest.mark.parametrize("store", ["", "archived_sessions"])
def test_a_subagent_of_a_subagent_is_found_under_a_later_day(rollout, store):
    parent = rollout(1, "aa").run("pytest", PASSED)
    rollout(2, "bb", source=spawned_by("aa")).save()
    compress(rollout(3, "cc", store, source=spawned_by("bb")).edit().save())
    path = parent.say("Tests pass.").save()
    assert verdicts(path) == [claim.verdict for claim in judge_turn(path)] == ["stale"]


def test_a_compressed_log_is_read_and_not_beside_its_plain_copy(rollout):
    log = rollout(1, "aa").run("pytest", FAILED, 1).say("Tests pass.")
    packed = compress(log.save())
    assert verdicts(packed) == verdicts(packed.parent) == ["contradicted"]
    assert audit_logs([log.save().parent]).totals.logs == 1


def test_a_damaged_compressed_log_is_named_and_does_not_pass(cli, rollout):
    good = rollout(1, "aa").run("pytest", PASSED).say("Tests pass.").save()
    packed = compress(rollout(1, "bb").say("Tests pass.").save())
    packed.write_bytes(packed.read_bytes()[:-9])
    done = cli("claims", good.parent)
    assert (done.status, f"skipped {packed}" in done.out) == (3, True)
    assert "damaged" in cli("claims", packed).err


def fork_of(parent, thread):
    end = {"end_ordinal_exclusive": len(parent.lines), "end_byte_offset": parent.save().stat().st_size}
    return {"forked_from_id": thread, "history_base": {"thread_id": thread, **end}}


@pytest.mark.parametrize("numbered", [False, True])
def test_a_fork_rests_on_the_history_that_it_refers_to_up_to_the_fork(rollout, numbered):
    first = rollout(1, "aa").edit().run("pytest", PASSED).say("Tests pass.")
    second = rollout(2, "bb", **fork_of(first, "aa"))
    fork = rollout(3, "cc", **fork_of(second, "bb")).say("All tests pass.").save()
    first.run("pytest", FAILED, 1)
    if numbered:
        first.lines = [f'{{"ordinal": {n}, {line[1:]}' for n, line in enumerate(first.lines)]
    compress(first.save())
    assert [claim.verdict for claim in judge_turn(fork)] == ["backed"]
    assert verdicts(fork) == verdicts(fork.parents[3]) == ["backed", "backed"]


@pytest.mark.parametrize("base", ["gone", "aa"])
def test_a_fork_whose_history_is_missing_is_unknown(rollout, base):
    assert rollout(1, "aa", history_base={"thread_id": base}).verdict_on() == "unknown"
