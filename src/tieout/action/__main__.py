"""`python -m tieout.action`, the last step of action.yml."""

import os
import tempfile
from pathlib import Path

from msgspec.structs import replace

from tieout.action import acceptance, checkout
from tieout.action.event import Event
from tieout.action.github import Refused
from tieout.action.intent import declared
from tieout.action.publish import command, comment, publish
from tieout.action.reader import review
from tieout.checking import policy
from tieout.checking.joined import CONTRACT
from tieout.checking.result import Part, Result
from tieout.checking.run import check_trees
from tieout.cli.console import Exit, exit_for
from tieout.errors import TieoutError, describe
from tieout.evidence import worst
from tieout.trees import Repository, Revision


def _ends(repository: Repository, event: Event) -> tuple[Revision, Revision, Revision]:
    """The base, the head, and the commit whose config counts."""
    if event.is_privileged and event.pull:
        head = checkout.pull_request_head(repository, event.pull.head)
    else:
        head = repository.commit("HEAD")
    tip = checkout.locate(repository, event.base(), head)
    fork = checkout.fork_point(repository, tip, head)
    if fork == head and (event.pull or event.name == "workflow_run"):
        raise TieoutError(
            f"the base already holds {head[:8]}, so there is nothing to compare;"
            " check out the pull request, not its base"
        )
    checkout.complete(repository, fork, head, tip)
    # A branch that starts before `self-waivers = false` was merged must still obey it.
    rules = tip if event.pull else fork
    return Revision(repository, fork), Revision(repository, head), Revision(repository, rules)


def _check(repository: Repository, event: Event) -> Result:
    base, head, rules = _ends(repository, event)
    config, _ = policy.load(rules, head)
    refusal = None
    try:
        accepted, ignored = acceptance.accepted(event.github, event.pull.author) if event.pull else ([], [])
    except Refused as error:
        accepted, ignored, refusal = [], [], error
    result = check_trees(
        base,
        head,
        intent=declared(event.pull, config) if event.pull else None,
        message=event.pull.text if event.pull else "",
        contract=not event.is_privileged,
        accepted=accepted,
        rules=rules,
    )
    if refusal and result.verdict != "pass" and not result.self_waivers:
        said = f"cannot read what reviewers accepted ({refusal}); give the job `pull-requests: read`"
        command("warning", said, title="tieout")
    if reader := os.environ.get("TIEOUT_REVIEW", "").strip():
        result = review(reader, event, result, (base, head, rules), accepted)
    result = replace(result, ignored_waivers=(*ignored, *result.ignored_waivers))
    is_ungraded = event.is_privileged and config.contract and config.severity.get(CONTRACT) != "off"
    return _without_contract(result, event.name) if is_ungraded else result


def _without_contract(result: Result, event: str) -> Result:
    """A contract that was not graded must not pass."""
    detail = f"not graded: `{event}` holds secrets, and grading runs the change's code"
    parts = tuple(
        Part(part.name, "unknown", detail) if part.name == "contract" else part for part in result.examined
    )
    return replace(result, examined=parts, verdict=worst(part.verdict for part in parts if part.verdict))


def main() -> int:
    token = os.environ.pop("TIEOUT_TOKEN", "")
    wants_comment = os.environ.get("TIEOUT_COMMENT", "").lower() or "false"
    try:
        if wants_comment not in ("true", "false"):
            raise TieoutError(f"the input `comment` is '{wants_comment}'; make it true or false")
        folder = Path(tempfile.mkdtemp(prefix="tieout-report-", dir=os.environ.get("RUNNER_TEMP")))
        repository = checkout.open_workspace(folder)
        event = Event(token)
        result = _check(repository, event)
        publish(result, folder)
    except Exception as error:
        command("error", describe(error), title="tieout")
        return Exit.USAGE if isinstance(error, TieoutError | OSError) else Exit.BUG
    if wants_comment == "true" and event.pull:
        try:
            comment(result, event.github, event.pull.id)
        except Refused as error:
            remedy = "give the job `pull-requests: write`, and for forks run on `pull_request_target`"
            command("warning", f"cannot comment ({error}); {remedy}", title="tieout")
    return exit_for(result.verdict)


if __name__ == "__main__":
    raise SystemExit(main())
