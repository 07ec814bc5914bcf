import os

import pytest

from tests.claims.builders import FAILED, PASSED, ClaudeLog
from tieout.claims import audit, workers


@pytest.fixture(autouse=True)
def three_processes(monkeypatch):
    monkeypatch.setattr(workers, "_processes", lambda: 3)


def test_results_come_in_order_from_several_processes():
    results = list(workers.mapped(lambda item: (item, os.getpid()), range(9), lambda item: item))
    assert [item for item, _ in results] == list(range(9))
    assert len({process for _, process in results}) == 3


def test_an_error_in_another_process_is_raised_in_this_one():
    with pytest.raises(ZeroDivisionError):
        list(workers.mapped(lambda item: 1 / item, [2, 1, 0], lambda item: item))


def test_a_shared_audit_gives_the_same_answer_and_counts_a_fork_once(claude, monkeypatch):
    folder = claude.run("pytest", FAILED, 1).say("Tests pass.").save().parent
    for name in "ab":
        fork = ClaudeLog(folder / f"{name}.jsonl")
        fork.lines = list(claude.lines)
        fork.run("pytest", PASSED).say("Tests pass.").raw('{"type": "assis').save()
    alone = audit.audit_logs([folder])
    monkeypatch.setattr(audit, "_WORTH_SHARING", 0)
    assert audit.audit_logs([folder]) == alone
    assert [claim.verdict for claim in alone.claims] == ["contradicted", "backed", "backed"]
