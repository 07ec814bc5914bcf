"""`tieout hook run`: read one event, and answer at once unless there is something to judge."""

import sys

from tieout.errors import TieoutError
from tieout.hooks import REVIEW, SETTINGS, WARN_ONLY, keywords
from tieout.hooks.event import BEFORE_TOOL, STARTS, Answer, Event, fields_of
from tieout.hooks.hosts import event_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tieout.hooks.session import Session
    from tieout.hooks.worktree_status import WorktreeStatus

_SHELLS = ("bash", "powershell", "shell", "exec_command", "shell_command", "run_shell_command")


def run(args: list[str]) -> int:
    """The status is always 0, even on bad usage: to a host, 2 means "block", and a fault must not."""
    answer, warn_only, event = Answer(), WARN_ONLY in args, None
    try:
        event = _read(hosts := [word for word in args if word not in (WARN_ONLY, REVIEW)])
        event.reader = hosts[0] if REVIEW in args else ""
        if not event.is_ignored:
            _handle(event, answer, warn_only)
    except Exception as error:
        answer.block = answer.deny = ""
        answer.skipped("nothing was checked", error)
    try:
        with open(1, "w", encoding="utf-8", closefd=False) as output:
            output.write(answer.encode(event))
    except OSError:
        pass  # The host has stopped listening.
    return 0


def _read(hosts: list[str]) -> Event:
    if len(hosts) != 1 or hosts[0] not in SETTINGS:
        raise TieoutError(f"the command is `tieout hook run {'|'.join(SETTINGS)} [{WARN_ONLY}]`; correct it")
    if sys.stdin is None or sys.stdin.isatty():
        raise TieoutError("`hook run` reads an event from its host; set it up with `tieout hook install`")
    return event_of(hosts[0], fields_of(sys.stdin.buffer.read()))


def _handle(event: Event, answer: Answer, warn_only: bool) -> None:
    if event.name == BEFORE_TOOL:
        _before_tool(event, answer, warn_only)
    elif event.name in STARTS:
        from tieout.hooks.session import Session
        from tieout.hooks.start_record import record_start

        record_start(Session(event.session, event.cwd), event.agent)
    else:
        _stop(event, answer, warn_only)


def _before_tool(event: Event, answer: Answer, warn_only: bool) -> None:
    if not ((command := _posting_command(event)) and _posts(command, event.cwd)):
        return
    if event.unexamined:
        answer.notes.append(event.unexamined)
    else:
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
    if tool.lower() not in _SHELLS:
        return ""
    command = event.tool_input.get("command", event.tool_input.get("cmd"))
    if isinstance(command, list):
        command = _join([str(word) for word in command])
    if not isinstance(command, str):
        raise TieoutError("'tool_input' in the hook's input holds no command")
    if not keywords.may_post(command):
        return ""
    if tool.lower() == "powershell":
        from tieout.claims.powershell import as_posix

        return as_posix(command)
    return command


def _join(words: list[str]) -> str:
    import shlex

    return shlex.join(words)


def _stop(event: Event, answer: Answer, warn_only: bool) -> None:
    from tieout.hooks.session import Session

    session, log, changes = Session(event.session, event.cwd), None, []
    try:
        if event.unexamined:
            answer.notes.append(event.unexamined)
        else:
            log = event.log()
    except TieoutError as error:
        answer.skipped("claims were not checked", error)
    if log and event.message and not (_holds_claim(event.message) or keywords.may_speak_by_tool(log)):
        log = None
    try:
        changes = _new_changes(event, session, answer, warn_only)
    except TieoutError as error:
        answer.skipped("the change was not checked", error)
    if log or changes:
        from tieout.hooks.judge import judge_stop

        judge_stop(event, session, log, changes, answer, warn_only)
    if not answer.block:
        session.forget(f"blocks {event.agent}")


def _holds_claim(message: str) -> bool:
    if not keywords.may_claim(message):
        return False
    from tieout.claims import prose

    return bool(prose.statements(message) or prose.says_done(message))


def _new_changes(event: Event, session: "Session", answer: Answer, warn_only: bool) -> "list[WorktreeStatus]":
    """The agent's worktrees, but for those that are as it found them or as they were last let through."""
    from tieout.hooks.worktree_status import WorktreeStatus

    if session.root is None:
        raise TieoutError(f"{event.cwd} is not in a git repository")
    if event.waits_for_subagent:
        return []  # The work is half done, and it will stop again when the subagent reports.
    has_start = session.knows(f"start {event.agent}") or session.knows("start ")
    statuses = [WorktreeStatus(session, session.root)]
    for root in _made_since_start(session) if has_start and not event.agent else ():
        try:
            statuses += [WorktreeStatus(session, root)] if root != session.root else []
        except TieoutError as error:
            answer.skipped("a worktree was not checked", error)
    facts = ("judged", "warned") if warn_only else ("judged",)
    return [
        status
        for status in statuses
        if status.commit  # Otherwise there is no old code yet.
        and (status.dirty or has_start)
        and not any(session.knows(f"{fact} {event.agent} {status.fingerprint}") for fact in facts)
    ]


def _made_since_start(session: "Session") -> list[str]:
    from tieout.hooks.worktrees import all_roots

    if len(all_roots(session.root or "")) == 1:
        return []
    from tieout.hooks.start_record import StartRecord

    try:
        return StartRecord(session, "").new_worktrees(session)
    except ValueError:
        return []
