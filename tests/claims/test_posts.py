"""Claims that land in commits, pull requests and comments."""

import pytest

from tests.claims.builders import FAILED, PASSED


@pytest.mark.parametrize(
    ("command", "where"),
    [
        ("git commit -m 'Fix it' -m 'All tests pass.'", "commit"),
        ('git -C api commit -qam "Fix it. All tests pass."', "commit"),
        ('git commit -m "$(cat <<\'EOF\'\nFix (it\'s "odd"\n\nAll tests pass.\nEOF\n)"', "commit"),
        ("git commit -F - <<'EOF' 2>&1 | tail -1\nAll tests pass.\nEOF", "commit"),
        ("echo 'All tests pass.' | git commit -F -", "commit"),
        ("gh pr create --title 'All tests pass' --body x", "pr"),
        ("gh pr edit 3 --body='All tests pass.'", "pr"),
        ("BODY='All tests pass.'; gh pr create -t x -b \"$BODY\"", "pr"),
        ("cat > /tmp/pr.md <<EOF\nAll tests pass.\nEOF\ngh pr create --body-file /tmp/pr.md", "pr"),
        ("gh pr review 3 --approve -b 'All tests pass.'", "comment"),
        ("gh pr comment 3 --body $'Fixed.\\nAll tests pass.'", "comment"),
        ("gh api repos/a/b/pulls/3/comments/4/replies -f body='All tests pass.'", "comment"),
    ],
)
def test_a_claim_is_found_wherever_a_command_posts_it(log, command, where):
    claims = log.run(command).claims()
    assert [(claim.where, claim.kind, claim.verdict) for claim in claims] == [(where, "tests", "unbacked")]


@pytest.mark.parametrize("reading", ["--body-file body.md", '--body "$(cat body.md)"'])
def test_a_body_file_is_judged_when_posted_and_reported_where_written(claude, reading):
    claude.write("body.md", "Tests pass.").run("pytest", PASSED).run(f"gh pr create {reading}")
    assert [(claim.line, claim.verdict) for claim in claude.claims()] == [(2, "backed")]


def test_a_body_sent_through_a_connector_is_judged(claude, codex):
    claude.call("mcp__github__create_pull_request", title="Fix", body="Tests pass.")
    codex.tool("_create_pull_request", {"title": "Fix", "body": "Tests pass."}, "ok")
    assert [(c.where, c.verdict) for log in (claude, codex) for c in log.claims()] == [("pr", "unbacked")] * 2


def test_text_that_is_only_searched_for_or_saved_is_no_claim(log):
    assert log.run("grep -r 'All tests pass' . ; echo 'All tests pass' > notes.md").claims() == []


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("pytest && git commit -m 'Tests pass'", "backed"),
        ("set -e; pytest; git commit -m 'Tests pass'", "backed"),
        ("pytest || exit 1; git commit -m 'Tests pass'", "backed"),
        ("if pytest; then git commit -m 'Tests pass'; fi", "backed"),
        ("set -o pipefail; pytest | tail && git commit -m 'Tests pass'", "backed"),
        ("pytest; git commit -m 'Tests pass'", "unbacked"),
        ("pytest | tail && git commit -m 'Tests pass'", "unbacked"),
        ("pytest || true && git commit -m 'Tests pass'", "unbacked"),
        ("git commit -m 'Tests pass' && pytest", "unbacked"),
    ],
)
def test_a_claim_posted_with_its_run_must_depend_on_it(log, command, verdict):
    assert log.run(command, PASSED).verdicts() == {"tests": verdict}


def test_an_earlier_run_backs_a_claim_posted_with_another(log):
    log.run("pytest", PASSED).run("pytest; git commit -m 'Tests pass'", PASSED)
    assert log.verdicts() == {"tests": "backed"}


def test_a_result_from_the_same_reply_was_not_known(claude):
    claude.result(claude.call("Bash", reply="one", command="pytest"), PASSED)
    claude.result(claude.call("Bash", reply="one", command="git commit -m 'Tests pass'"))
    assert claude.verdicts() == {"tests": "unbacked"}


def test_a_refused_command_posted_nothing(claude):
    call = claude.run("pytest", FAILED, 1).call("Bash", command="git commit -m 'Tests pass'")
    assert claude.result(call, "PreToolUse:Bash hook error: no", error=True).claims() == []
