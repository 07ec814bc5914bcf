"""`tieout hook run`: read one event, and answer at once unless there is something to judge."""

import os
import sys

from tieout.errors import TieoutError
from tieout.hooks import SETTINGS, WARN_ONLY, keywords
from tieout.hooks.event import BEFORE_TOOL, STARTS, Answer, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tieout.hooks.session import Session
    from tieout.hooks.worktree_status import WorktreeStatus


def run(args: list[str]) -> int:
    """The status is always 0, even on bad usage: to a host, 2 means "block", and a fault must not."""
    answer, warn_only = Answer(), WARN_ONLY in args
    try:
        event = _read([word for word in args if word != WARN_ONLY])
        if event.name == BEFORE_TOOL:
            _before_tool(event, answer, warn_only)
        elif event.name in STARTS and not event.is_internal:
            _start(event)
        elif not event.is_internal:
            _stop(event, answer, warn_only)
    except Exception as error:
        answer.block = answer.deny = ""
        answer.skipped("nothing was checked", error)
    try:
        with open(1, "w", encoding="utf-8", closefd=False) as output:
            output.write(answer.encode())
    except OSError:
        pass  # The host has stopped listening.
    return 0


def _read(hosts: list[str]) -> Event:
    if len(hosts) != 1 or hosts[0] not in SETTINGS:
        raise TieoutError(f"the command is `tieout hook run {'|'.join(SETTINGS)} [{WARN_ONLY}]`; correct it")
    if sys.stdin is None or sys.stdin.isatty():
        raise TieoutError("`hook run` reads an event from its host; set it up with `tieout hook install`")
    return Event(sys.stdin.buffer.read())


def _before_tool(event: Event, answer: Answer, warn_only: bool) -> None:
    if (command := _posting_command(event)) and _posts(command, event.cwd):
        from tieout.hooks.judge import judge_post

        judge_post(event, command, answer, warn_only)


def _posts(command: str, cwd: str) -> bool:
    """`gh pr view` and `git log --grep commit` hold the words, and post nothing."""
    from tieout.claims import shell
    from tieout.claims.posts import post_of

    return any(post_of(step, lambda path: "") for step in shell.parse(command, cwd).steps)


def _posting_command(event: Event) -> str:
    """The shell command that would post a text, or the one that does what this connector would."""
    tool = event.text("tool_name")
    if "pull_request" in tool or "comment" in tool:
        texts = [text for key in ("title", "body") if isinstance(text := event.tool_input.get(key), str)]
        action = "comment" if "comment" in tool or "review" in tool else "create"
        return _join(["gh", "pr", action, "--body", "\n\n".join(texts)]) if texts else ""
    if tool not in ("Bash", "exec_command", "shell", "shell_command"):
        return ""
    command = event.tool_input.get("command", event.tool_input.get("cmd"))
    if isinstance(command, list):
        command = _join([str(word) for word in command])
    if not isinstance(command, str):
        raise TieoutError("'tool_input' in the hook's input holds no command")
    return command if keywords.may_post(command) else ""


def _join(words: list[str]) -> str:
    import shlex

    return shlex.join(words)


def _start(event: Event) -> None:
    import json

    from tieout.hooks.session import Session
    from tieout.hooks.worktree_status import WorktreeStatus

    session = Session(event.session, event.cwd)
    # A resumed or compacted session starts again under the same id, and keeps its first start.
    if session.root is None or session.knows(f"start {event.agent}"):
        return
    status = WorktreeStatus(session.root)
    if status.commit is None:
        return
    saved = {}
    if status.dirty:
        from tieout.hooks.snapshot import save

        saved = save(session, event.agent, status)
    moves = status.git("rev-list", "--walk-reflogs", "--count", "HEAD", "--")[1]
    record = {"commit": status.commit, "moves": int(moves or 0), "files": saved}
    session.append(f"start {event.agent}", json.dumps(record))
    session.learn(f"judged {event.agent} {status.fingerprint}")
    os.utime(session.folder)
    session.prune_others()


def _stop(event: Event, answer: Answer, warn_only: bool) -> None:
    from tieout.hooks.session import Session

    session, log, change = Session(event.session, event.cwd), None, None
    try:
        log = event.log()
    except TieoutError as error:
        answer.skipped("claims were not checked", error)
    if event.message and not _holds_claim(event.message):
        log = None
    try:
        change = _new_change(event, session, warn_only)
    except TieoutError as error:
        answer.skipped("the change was not checked", error)
    if log or change:
        from tieout.hooks.judge import judge_stop

        judge_stop(event, session, log, change, answer, warn_only)
    if not answer.block:
        session.forget(f"blocks {event.agent}")


def _holds_claim(message: str) -> bool:
    if not keywords.may_claim(message):
        return False
    from tieout.claims import prose

    return bool(prose.statements(message) or prose.says_done(message))


def _new_change(event: Event, session: "Session", warn_only: bool) -> "WorktreeStatus | None":
    """The work tree, unless it is as the agent found it or as it was last let through."""
    from tieout.hooks.worktree_status import WorktreeStatus

    if session.root is None:
        raise TieoutError(f"{event.cwd} is not in a git repository")
    if event.waits_for_subagent:
        return None  # The work is half done, and it will stop again when the subagent reports.
    status = WorktreeStatus(session.root)
    if status.commit is None:
        return None  # There is no old code yet.
    if not (status.dirty or session.knows(f"start {event.agent}") or session.knows("start ")):
        return None
    state = f"{event.agent} {status.fingerprint}"
    return (
        None
        if session.knows(f"judged {state}") or (warn_only and session.knows(f"warned {state}"))
        else status
    )
