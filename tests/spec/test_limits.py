"""Caps, and going on after a kill."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest


@pytest.fixture
def claude(bank, tmp_path, monkeypatch):
    """A stand-in on PATH that audits honestly and reports $1 and 1,000 tokens a call."""
    result = json.dumps({"type": "result", "total_cost_usd": 1, "usage": {"input_tokens": 1000}})
    program = tmp_path / "bin" / "claude"
    program.parent.mkdir()
    lines = ["#!/bin/sh", "[ $1 = --version ] && exit", f"echo $* >> {tmp_path}/argv", bank.agent()]
    program.write_text("\n".join([*lines, f"echo '{result}'\n"]))
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    return tmp_path / "argv"


@pytest.mark.parametrize("cap", ["max-dollars = 3", "max-tokens = 2500"])
def test_reaching_a_spend_cap_is_unknown(bank, cli, claude, cap):
    bank.change(settings=f'agent = "claude-code"\n{cap}')
    done = cli("spec", "verify", bank.spec, "--format", "json")
    assert (done.status, done.json["reason"], done.json["runs"][0]["dollars"]) == (3, "cap", 3)
    assert cap in done.json["message"]
    first, second, _ = claude.read_text().splitlines()
    assert first == second


def test_reaching_the_time_cap_is_unknown(bank):
    bank.change(settings="max-minutes = 0.01")
    bank.on("verify", "sleep 60")
    done = bank.run("verify")
    assert (done.status, done.json["reason"]) == (3, "cap")


@contextmanager
def killed_at(bank, action, role, call):
    """Run a command until the agent's nth call, and SIGKILL it on leaving."""
    script = bank.folder / f"{role}.sh"
    rest = script.read_text() if script.exists() else ""
    bank.on(role, f"[ $(wc -l < $HERE/calls.jsonl) = {call} ] && touch $HERE/there && sleep 60\ntrue\n{rest}")
    command = [sys.executable, "-m", "tieout", "spec", action, bank.spec, "--agent", bank.agent()]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not (bank.folder / "there").exists():
                assert process.poll() is None
                time.sleep(0.02)
            yield
        finally:
            process.kill()


def test_after_sigkill_the_same_command_keeps_the_clean_pass(bank):
    bank.change()
    with killed_at(bank, "verify", "verify", 4):
        assert "another command is at work" in bank.run("verify").err
    standing = bank.run("status").json
    assert (standing["reason"], standing["clean_passes"], bank.read()) == ("unfinished", 1, bank.GOOD)
    done = bank.run("verify")
    assert (done.status, len(done.json["runs"]), len(bank.calls())) == (0, 1, 6)
    assert not Path(bank.calls()[3]["cwd"]).exists()


def test_after_sigkill_in_a_fix_the_fix_is_tried_again(bank):
    bank.change(bank.BAD)
    bank.on("fix", "cp $HERE/good/bank.py .")
    with killed_at(bank, "verify", "fix", 3):
        pass
    assert bank.run("verify").status == 0
    assert [call["role"] for call in bank.calls()] == [*["verify"] * 2, "fix", "fix", *["verify"] * 4]


def test_after_sigkill_a_build_does_not_start_over(bank):
    bank.change(bank.OLD, settings='test = "grep -q overdraft bank.py"')
    bank.on("build", "echo >> bank.py")
    bank.on("fix", "cp $HERE/good/bank.py .")
    with killed_at(bank, "build", "fix", 2):
        pass
    assert bank.run("build").status == 0
    assert [call["role"] for call in bank.calls()] == ["build", "fix", "fix"]
