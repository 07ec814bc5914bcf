"""What `tieout waive` prints, and the comment that it leaves beside a waiver."""

from collections.abc import Iterator, Mapping

from tieout.checking.result import Result
from tieout.checking.waive import Choice
from tieout.checking.waivers import FILE
from tieout.evidence import Finding
from tieout.reports.terminal import count, plain

_LONGEST_COMMENT = 160


def comment(finding: Finding) -> str:
    span = finding.before or finding.after
    return plain(f"{span.path}: {finding.message}" if span else finding.message)[:_LONGEST_COMMENT]


def render(choice: Choice, removed: Mapping[str, str]) -> str:
    lines = [f"waived {finding.id}  {comment(finding)}" for finding in choice.findings]
    lines += [f"waived {key}" for key in choice.unseen]
    added = len(lines)
    lines += [f"pruned {key}  {plain(reason)}" for key, reason in removed.items()]
    said = [
        f"{count(n, 'waiver')} {verb}" for n, verb in ((added, "written"), (len(removed), "removed")) if n
    ]
    ending = f"{FILE}: {', '.join(said)}. Commit it with the change." if said else f"{FILE} is unchanged."
    return "".join(f"{line}\n" for line in (*lines, ending))


def cautions(choice: Choice, result: Result) -> Iterator[str]:
    if choice.unseen:
        yield (
            f"no finding since {result.base} has the id {', '.join(choice.unseen)}; unless it comes from"
            " another comparison, correct it and run `tieout waive --prune`"
        )
    for finding in choice.wider:
        yield f"{finding.id} also stands for code that was not named; waive it by id: {comment(finding)}"
    if (choice.findings or choice.unseen) and not result.self_waivers:
        yield (
            "this project sets `self-waivers = false`: these count only once they are on the base branch."
            " A reviewer can accept the findings in the pull request instead"
        )
