import json
import os
import sys

import pytest

from tests.jail import needs_jail
from tieout.agents import (
    Agent,
    Endpoint,
    Seal,
    installation,
    is_config_file,
    parse_agent,
    require_agent,
    run_agent,
)
from tieout.errors import TieoutError
from tieout.sandbox import Jail


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def printing(tmp_path, kind, *events):
    """A stand-in for a CLI that prints these events, and keeps its arguments and environment."""
    lines = "\n".join(map(json.dumps, events))
    body = '[ "$1" = --version ] && echo "cli 1.2.3 (x)" && exit\necho "$@" > args; env > env\n'
    body += f"cat <<'END'\n{lines}\nEND"
    return Agent(kind, (str(script(tmp_path / "bin" / kind, f"#!/bin/sh\n{body}\n")),))


def test_a_command_gets_the_prompt_the_folder_and_the_users_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("MINE", "kept")
    agent = parse_agent("cat > prompt; echo $MINE $ADDED")
    run = run_agent(agent, "d\u00e9j\u00e0", cwd=tmp_path, seconds=20, env={"ADDED": "too"})
    assert (run.answer, run.problem, run.cost, run.version) == ("kept too\n", None, None, None)
    assert (tmp_path / "prompt").read_text() == "d\u00e9j\u00e0"


@pytest.mark.parametrize(
    ("command", "seconds", "problem"),
    [
        ("echo why >&2; exit 4", 20, "exited with status 4: why"),
        ("sleep 30", 0.2, "was stopped after 0.2 s"),
        ("no-such-agent", 20, "did not start: cannot start no-such-agent: No such file or directory"),
    ],
)
def test_a_run_that_goes_wrong_says_how(tmp_path, command, seconds, problem):
    assert run_agent(parse_agent(command), "", cwd=tmp_path, seconds=seconds).problem == problem


def test_text_names_a_preset_a_model_a_script_or_a_shell_line(tmp_path):
    mine = script(tmp_path / "agent.py", "")
    assert parse_agent("codex") == Agent("codex", ("codex",))
    assert parse_agent("claude-code:opus") == Agent("claude-code", ("claude",), "opus")
    assert parse_agent("python agent.py -v", tmp_path).command == ("python", str(mine), "-v")
    assert parse_agent("./agent.py", tmp_path).command == (str(mine),)
    assert parse_agent("A=1 tool").command == ("sh", "-c", "A=1 tool")


@pytest.mark.parametrize("text", ["", "tool 'open"])
def test_an_unreadable_command_is_refused(text):
    with pytest.raises(TieoutError, match="agent command"):
        parse_agent(text)


def test_a_missing_cli_is_refused_with_the_way_to_install_it(tmp_path):
    with pytest.raises(TieoutError, match="npm install -g @openai/codex"):
        require_agent(parse_agent("codex"), str(tmp_path))


def test_claude_code_is_read_from_its_last_result(tmp_path):
    usage = {"input_tokens": 5, "cache_read_input_tokens": 10, "output_tokens": 2, "service_tier": "x"}
    first = {"type": "result", "result": "early", "total_cost_usd": 0.1}
    last = {"type": "result", "result": "Done.", "total_cost_usd": 0.3, "usage": usage}
    run = run_agent(printing(tmp_path, "claude-code", first, last), "", cwd=tmp_path, seconds=20, dollars=2)
    assert (run.answer, run.cost, run.tokens, run.version, run.problem) == ("Done.", 0.3, 17, "1.2.3", None)
    assert "--max-budget-usd 2.0" in (tmp_path / "args").read_text()


@pytest.mark.parametrize(
    ("kind", "event", "problem"),
    [
        ("claude-code", {"type": "result", "is_error": True, "subtype": "error_max_budget"}, "max_budget"),
        ("claude-code", {"type": "system"}, "no result"),
        ("codex", {"type": "turn.failed", "error": {"message": "quota"}}, "quota"),
        ("codex", {"type": "turn.started"}, "no turn"),
        ("gemini", {"type": "result", "status": "error", "error": {"message": "quota"}}, "quota"),
        ("gemini", {"type": "init"}, "no result"),
        ("copilot", {"type": "session.error", "data": {"message": "quota"}}, "quota"),
        ("copilot", {"type": "result", "exitCode": 1}, "turn failed"),
    ],
)
def test_a_cli_that_exits_zero_without_finishing_is_no_success(tmp_path, kind, event, problem):
    assert problem in run_agent(printing(tmp_path, kind, event), "", cwd=tmp_path, seconds=20).problem


@needs_jail
def test_a_sealed_cli_has_its_own_home_and_endpoint_and_sees_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "real")
    work, home = tmp_path / "work", tmp_path / "home"
    work.mkdir(), home.mkdir()
    message = {"type": "item.completed", "item": {"type": "agent_message", "text": "Done."}}
    agent = printing(tmp_path, "codex", message, {"type": "turn.completed", "usage": {"input_tokens": 3}})
    seal = Seal(home=home, jail=Jail(), endpoint=Endpoint("http://127.0.0.1:1/v1", "token"))
    run = run_agent(agent, "", cwd=work, seconds=20, seal=seal)
    assert (run.answer, run.tokens, run.problem) == ("Done.", 3, None)
    environment = (work / "env").read_text().splitlines()
    assert {"OPENAI_API_KEY=token", f"CODEX_HOME={home}/.codex"} <= set(environment)
    assert 'base_url = "http://127.0.0.1:1/v1"' in (home / ".codex" / "config.toml").read_text()
    secret = script(tmp_path / "secret", "hidden")
    assert run_agent(Agent("command", ("cat", str(secret))), "", cwd=work, seconds=20, seal=seal).status == 1


def test_an_installation_holds_the_packages_and_the_interpreter_but_not_the_folders_around(tmp_path):
    real = script(tmp_path / "lib/node_modules/tool/cli.js", f"#!{sys.executable}\n")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/tool").symlink_to(real)
    found = installation("tool", os.pathsep.join([str(tmp_path / "bin"), os.defpath]))
    assert {tmp_path / "bin/tool", tmp_path / "lib/node_modules"} <= set(found)
    assert sys.executable in map(str, found)
    assert tmp_path not in found


def test_the_answer_of_gemini_is_what_it_said_after_its_last_tool(tmp_path):
    said = [{"type": "message", "role": "assistant", "content": text} for text in ("Looking.", "Do", "ne.")]
    result = {"type": "result", "status": "success", "stats": {"total_tokens": 7}}
    agent = printing(tmp_path, "gemini", said[0], {"type": "tool_use"}, *said[1:], result)
    run = run_agent(agent, "", cwd=tmp_path, seconds=20)
    assert (run.answer, run.tokens, run.problem) == ("Done.", 7, None)


def test_the_answer_of_copilot_is_not_that_of_its_subagent(tmp_path):
    own = {"type": "assistant.message", "data": {"content": "Done."}}
    other = {"type": "assistant.message", "data": {"content": "Found it."}, "agentId": "a1"}
    agent = printing(tmp_path, "copilot", own, other, {"type": "result", "exitCode": 0})
    run = run_agent(agent, "", cwd=tmp_path, seconds=20)
    assert (run.answer, run.tokens, run.problem) == ("Done.", None, None)


@pytest.mark.parametrize(
    ("kind", "reading", "writing"),
    [
        ("claude-code", "--tools Read,Glob,Grep ", "acceptEdits"),
        ("codex", "--sandbox read-only", "workspace-write"),
        ("gemini", "--policy", "yolo"),
        ("copilot", "--available-tools=view", "--allow-all-tools"),
    ],
)
def test_each_preset_takes_a_model_and_has_a_read_only_mode(tmp_path, kind, reading, writing):
    agent = Agent(kind, printing(tmp_path, kind).command, parse_agent(f"{kind}:big").model)
    for read_only in (True, False):
        run_agent(agent, "", cwd=tmp_path, seconds=20, read_only=read_only)
        given = (tmp_path / "args").read_text()
        assert ("--model big" in given, reading in given, writing in given) == (
            True,
            read_only,
            not read_only,
        )


@needs_jail
def test_in_a_jail_even_a_plain_command_is_held_to_read_only(tmp_path):
    work, home = tmp_path / "work", tmp_path / "home"
    work.mkdir(), home.mkdir()
    seal = Seal(home=home, jail=Jail())
    run = run_agent(parse_agent("touch new"), "", cwd=work, seconds=20, seal=seal, read_only=True)
    assert "Read-only file system" in run.problem


@pytest.mark.parametrize(
    ("agent", "path", "expected"),
    [
        ("claude-code", ".claude/settings.json", True),
        ("claude-code", "pkg/claude.md", True),
        ("claude-code", "docs/NOT-CLAUDE.md", False),
        ("codex", "pkg/AGENTS.override.md", True),
        ("codex", ".gemini/settings.json", False),
        ("gemini", ".geminiignore", True),
        ("copilot", ".github/hooks/lint.json", True),
        ("copilot", ".claude/settings.local.json", True),
        ("copilot", ".github/workflows/ci.yml", False),
        ("./review.sh", ".gemini/settings.json", True),
    ],
)
def test_the_files_that_steer_an_agent_are_known(agent, path, expected):
    assert is_config_file(parse_agent(agent), path) is expected
