"""Whatever goes wrong, the agent goes on and the user is told."""

import json
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.claims.builders import FAILED
from tests.hooks.shop import DROPPED
from tieout.hooks.event import EVENTS


def shown(answer):
    assert set(answer) == {"systemMessage"}
    return answer["systemMessage"]


@pytest.mark.parametrize(
    "data",
    [b"", b"{", b"[]", b"null", b"{} {}", b"\xff\xfe\0", b"[" * 100_000, b"{}", b'{"hook_event_name": 1}'],
)
def test_input_that_is_no_event(host, data):
    assert "internal" not in shown(host.feed(data))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"hook_event_name": "Notification"}, "'Notification'"),
        ({"cwd": "/no/such/folder"}, "does not exist"),
        ({"cwd": "\0\x1b[2J"}, r"\x00\x1b[2J"),
        ({"last_assistant_message": ["a"]}, "is not text"),
        ({"transcript_path": None}, "keeps no log"),
        ({"transcript_path": "gone.jsonl"}, "gone.jsonl is missing"),
        ({"transcript_path": "bank.py"}, "not an agent log"),
        ({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": "ls"}, "not an object"),
        ({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {}}, "holds no command"),
    ],
)
def test_an_event_that_cannot_be_judged(host, fields, cause):
    assert cause in shown(host.stop("All tests pass.", **fields))


@pytest.mark.parametrize("args", [["cursor"], ["codex", "--loud"], ["--warn-only"]])
def test_bad_usage_does_not_exit_with_the_status_that_blocks(host, args):
    assert "hook run claude-code|codex" in shown(host.feed(b"{}", *args))


def test_a_commit_goes_on_without_a_log(host):
    assert "keeps no log" in shown(host.shell('git commit -m "All tests pass."', transcript_path=None))


def test_the_change_is_still_judged_without_a_log(host):
    host.repo.write({"bank.py": DROPPED})
    answer = host.stop(transcript_path=None)
    assert "amount > balance" in answer["reason"]
    assert "claims were not checked" in answer["systemMessage"]


def test_claims_are_still_judged_outside_a_repository(host, tmp_path):
    host.log.edit().run("pytest -q", FAILED, 1)
    answer = host.stop("All tests pass.", cwd=str(tmp_path))
    assert "is contradicted" in answer["reason"]
    assert "not in a git repository" in answer["systemMessage"]


def test_a_broken_config_is_named(host):
    host.repo.commit({"tieout.toml": "exclude = ["})
    host.repo.write({"bank.py": DROPPED})
    assert "tieout.toml" in shown(host.stop())


def test_a_missing_git_is_named(host, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "git is not on PATH" in shown(host.stop())


@pytest.mark.parametrize("broken", ["tieout.checking.run.examine", "tieout.hooks.judge.wording.block"])
def test_a_bug_of_ours(host, monkeypatch, broken):
    monkeypatch.setattr(broken, lambda *_, **__: 1 / 0)
    host.repo.write({"bank.py": DROPPED})
    assert "internal error" in shown(host.stop())


def test_with_nowhere_to_keep_records_it_only_warns(host, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(host.repo.path / "bank.py"))
    host.repo.write({"bank.py": DROPPED})
    message = shown(host.stop())
    assert "cannot keep its records" in message and "amount > balance" in message


def test_ids_from_the_host_are_never_paths(host, tmp_path):
    host.repo.write({"bank.py": DROPPED})
    assert "reason" in host.stop(session_id=f"{tmp_path}/escaped" + "x" * 500, agent_id="../../\ud800")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["logs", "repo"]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("a\0\n\ud800✅ "),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["command", "type"]), inner),
)
KEYS = "session_id transcript_path agent_id agent_transcript_path last_assistant_message stop_hook_active"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(EVENTS),
    st.dictionaries(st.sampled_from([*KEYS.split(), "tool_input", "background_tasks", "cwd"]), VALUES),
)
def test_no_shape_of_event_blocks_a_clean_session_or_meets_a_bug(host, monkeypatch, event, fields):
    monkeypatch.chdir(host.repo.path)
    answer = host.send(event, tool_name="Bash", **fields)
    assert set(answer) <= {"systemMessage"}
    assert "internal" not in answer.get("systemMessage", "")


@pytest.mark.parametrize(
    "fields",
    [
        {"hook_event_name": "Stop", "last_assistant_message": "The limit is set in bank.py."},
        {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "pytest -q"}},
    ],
)
def test_with_nothing_to_check_no_engine_is_loaded(host, fields):
    host.repo.write({"README.md": "A bank.\n", ".codex/hooks.json": "{}"})
    program = (
        "import sys; old = set(sys.modules); from tieout.cli.main import main; main();"
        "print(*set(sys.modules) - old)"
    )
    payload = json.dumps({"cwd": str(host.repo.path), "transcript_path": str(host.log.save())} | fields)
    command = [sys.executable, "-c", program, "hook", "run", "codex"]
    loaded = set(subprocess.check_output(command, input=payload, text=True).split())
    assert "tieout.hooks.run" in loaded
    assert not loaded & {
        "re",
        "json",
        "typing",
        "pathlib",
        "argparse",
        "subprocess",
        "msgspec",
        "tieout.claims",
    }
