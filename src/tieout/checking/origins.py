"""Which commit added the code that a finding says is lost."""

import re
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from tieout.change import past
from tieout.evidence import Commit, Finding
from tieout.trees import Revision, Tree
from tieout.trees.git import run_git

LOSSES = ("check-", "change-", "test-deleted", "test-case-dropped", "assertion-")
"""The starts of the rules whose `before` is code that went."""
_FIRST_NOTES = 3
_MOST_FILES = 8
_FOR_ALARMS, _FOR_NOTES = 3000, 500
"""How many commits back to look. Nearly every change has notes, so they must cost little."""
_BLAME = (
    "-c",
    "blame.showRoot=false",
    "blame",
    "--incremental",
    "--no-textconv",
    "--encoding=UTF-8",
    "-w",
    "-C",
)
_RECORD = re.compile(r"(?ms)^([0-9a-f]{40,}) \d+ (\d+) (\d+)\n(.*?)^filename ")


def of_shown(findings: Sequence[Finding], base: Tree) -> tuple[Finding, ...]:
    """The findings, with `added_in` for the alarms and the open items that reports put first."""
    losses = [each for each in findings if each.rule.startswith(LOSSES) and not each.waiver]
    notes = [each for each in losses if not each.is_alarm and each.rule.startswith("check-")]
    found = added_in([*(each for each in losses if each.is_alarm), *notes[:_FIRST_NOTES]], base)
    return tuple(replace(each, added_in=found[each.id]) if each.id in found else each for each in findings)


def added_in(findings: Sequence[Finding], base: Tree) -> dict[str, Commit]:
    """By id, the commit that added each one's first line, where the history that is read shows it."""
    by_path: dict[str, list[tuple[int, Finding]]] = {}
    for finding in findings:
        if finding.before and not finding.added_in:
            by_path.setdefault(finding.before.path, []).append((finding.before.line, finding))
    if not by_path or not isinstance(base, Revision):
        return {}
    depth = _FOR_ALARMS if any(each.is_alarm for each in findings) else _FOR_NOTES
    commits = (base.repository.ask("rev-list", f"-n{depth + 1}", base.commit, "--") or "").split()
    # The first commit of a shallow clone only seems to add everything.
    root = [] if base.repository.is_shallow() else ["--root"]
    found: dict[str, Commit] = {}
    for path, wanted in list(by_path.items())[:_MOST_FILES]:
        depth = _FOR_ALARMS if any(each.is_alarm for _, each in wanted) else _FOR_NOTES
        limits = [*root, *(f"^{edge}" for edge in commits[depth : depth + 1])]
        blamed = _blame(base, path, {line for line, _ in wanted}, limits)
        found |= {finding.id: blamed[line] for line, finding in wanted if line in blamed}
    return found


def _blame(base: Revision, path: str, lines: Collection[int], limits: Sequence[str]) -> dict[int, Commit]:
    """Git dies where a partial clone lacks a blob. What it found until then counts."""
    ranges = (f"-L{line},{line}" for line in sorted(lines))
    output = run_git(base.repository.root, [*_BLAME, *ranges, *limits, base.commit, "--", path]).stdout
    found, commits = dict[int, Commit](), dict[str, Commit]()
    for commit, first, count, headers in _RECORD.findall(output.decode(errors="replace")):
        # Only a commit's first record describes it.
        if (subject := re.search("(?m)^summary (.*)", headers)) and "\nboundary\n" not in headers:
            commits[commit] = past.commit_of(commit, subject[1])
        if commit in commits:
            found |= dict.fromkeys(range(int(first), int(first) + int(count)), commits[commit])
    return found
