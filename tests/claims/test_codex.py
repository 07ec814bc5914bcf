import json

import pytest

from tests.claims.builders import FAILED, PASSED, CodexLog
from tieout.claims.audit import audit_logs

RUNNING = "Chunk ID: 1\nProcess running with session ID 7\nOutput:\n"
DONE = "Script completed\nWall time 1 seconds\nOutput:\n"


def test_a_message_that_the_log_repeats_is_one_claim(codex):
    codex.say("Tests pass.").add(
        {"type": "event_msg", "payload": {"type": "task_complete", "last_agent_message": "Tests pass."}}
    )
    assert [claim.line for claim in codex.claims()] == [len(codex.lines) - 1]


def test_polls_join_the_command_that_they_continue(codex):
    codex.tool("exec_command", {"cmd": "make test"}, RUNNING).say("Tests pass.").run("ls", "", 2)
    codex.tool("write_stdin", {"session_id": 7, "chars": ""}, "Process exited with code 0\nOutput:\n")
    assert [claim.verdict for claim in codex.say("The tests pass.").claims()] == ["unbacked", "backed"]


def test_a_status_in_the_output_is_not_the_commands(codex):
    codex.tool("exec_command", {"cmd": "make test"}, f"{RUNNING}Process exited with code 0")
    assert codex.verdict_on() == "unknown"


@pytest.mark.parametrize(
    ("tool", "arguments", "output"),
    [
        ("shell", {"command": ["bash", "-lc", "make test"]}, '{"output": "", "metadata": {"exit_code": 2}}'),
        ("shell", {"command": ["make", "test"]}, "Exit code: 2\nOutput:\n"),
        ("shell_command", {"command": "make test"}, "Exit code: 2\nWall time: 1\nOutput:\n"),
    ],
)
def test_older_shell_tools_are_read(codex, tool, arguments, output):
    assert codex.tool(tool, arguments, output).verdict_on() == "contradicted"


def test_the_first_releases_wrote_items_bare(codex):
    codex.run("pytest", FAILED, 1).say("Tests pass.")
    items = [json.loads(line)["payload"] for line in codex.lines if '"response_item"' in line]
    codex.lines = [json.dumps(record) for record in ({"id": "1"}, {"record_type": "state"}, *items)]
    assert codex.verdicts() == {"tests": "contradicted"}


def test_a_patch_that_did_not_apply_changed_nothing(codex):
    patch = "*** Begin Patch\n*** Update File: cart.py\n@@\n-a\n+b\n*** End Patch"
    codex.run("pytest", PASSED).tool("apply_patch", patch, "apply_patch verification failed: no match")
    assert codex.verdict_on() == "backed"


def test_a_patch_through_the_shell_is_an_edit(codex):
    patch = "*** Begin Patch\n*** Update File: cart.py\n@@\n-a\n+b\n*** End Patch"
    assert codex.run("pytest", PASSED).run(f"apply_patch <<'EOF'\n{patch}\nEOF").verdict_on() == "stale"


@pytest.mark.parametrize(
    ("printed", "verdict"),
    [
        ("", "unknown"),
        (FAILED, "contradicted"),
        ("exit=0", "backed"),
        ("exit=1", "contradicted"),
        (json.dumps({"chunk_id": "1", "exit_code": 0, "output": PASSED}, indent=2), "backed"),
        (json.dumps({"chunk_id": "1", "exit_code": 1, "output": "x" * 50})[:-9], "contradicted"),
    ],
)
def test_a_script_that_completes_says_nothing_of_its_command(codex, printed, verdict):
    script = "const r = await tools.exec_command({cmd: 'pytest', yield_time_ms: 9}); text(r.output)"
    assert codex.tool("exec", script, DONE + printed).verdict_on() == verdict


def test_several_commands_in_a_script_get_their_own_results(codex):
    script = (
        'const lint = "make lint"; all([tools.exec_command({cmd: lint}), tools.exec_command({"cmd": '
        "`make test`})])"
    )
    printed = json.dumps([{"exit_code": 0, "output": ""}, {"exit_code": 2, "output": ""}])
    codex.tool("exec", script, DONE + printed).say("Lint and tests pass.")
    assert codex.verdicts() == {"lint": "backed", "tests": "contradicted"}


def test_commands_mapped_from_a_list_are_found(codex):
    script = "for (const cmd of ['git status', 'pytest -q']) text((await tools.exec_command({cmd})).output)"
    assert codex.tool("exec", script, f"{DONE}clean\n{PASSED}").verdict_on() == "backed"


def test_a_cell_is_followed_through_waits_and_polls(codex):
    codex.tool(
        "exec",
        "text(await tools.exec_command({cmd: 'make test'}))",
        "Script running with cell ID 4\nOutput:\n",
    )
    codex.tool("wait", {"cell_id": "4"}, f"{DONE}SESSION_ID=7")
    codex.tool(
        "exec", "text(await tools.write_stdin({session_id: 7}))", DONE + '{"exit_code": 2, "output": ""}'
    )
    assert codex.verdict_on() == "contradicted"


def test_a_patch_in_a_script_is_an_edit(codex):
    patch = json.dumps("*** Begin Patch\n*** Update File: cart.py\n@@\n-a\n+b\n*** End Patch")
    codex.run("pytest", PASSED).tool("exec", f"const p = {patch}; await tools.apply_patch(p)", DONE)
    assert codex.verdict_on() == "stale"


def test_a_childs_run_backs_its_parent(codex):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "rollout-1"}}}
    CodexLog(codex.path.with_name("rollout-2.jsonl"), source=source).run("pytest", PASSED).save()
    assert codex.verdict_on() == "backed"


def test_a_fork_with_new_times_is_counted_once(codex):
    codex.run("pytest", PASSED).say("Tests pass.").save()
    fork = CodexLog(codex.path.with_name("rollout-2.jsonl"), forked_from_id="rollout-1")
    for line in codex.lines:
        fork.add({key: value for key, value in json.loads(line).items() if key != "timestamp"})
    fork.edit().say("Tests pass.").save()
    audit = audit_logs([codex.path.parent])
    assert ([claim.verdict for claim in audit.claims], audit.totals.runs) == (["backed", "stale"], 1)
