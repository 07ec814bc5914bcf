"""The rule `change-undone`: the lines from before a recent commit are back, and no message says so."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from tieout.change import past
from tieout.change.identity import Ids
from tieout.change.recent import Recent, Removal
from tieout.checking import policy
from tieout.checking.code import Examined
from tieout.config import Config
from tieout.evidence import Commit, Finding, Span, Waiver, overlap
from tieout.syntax.words import names_in, words
from tieout.trees import Revision, Tree

RULE = "change-undone"
_LONGEST_SPAN = 12
_MOST_RELATED = 50
_REVERTS = re.compile(r"(?im)\brevert|^(\w+(\(.*\))?: )?\W*(undo|roll ?back|back(ed)? ?out)\b")
_RESTORES = re.compile(r"(?i)\b(undo\w*|undid|restor\w+|reinstat\w+|re-?(appl|land|add|introduc)\w*|back)\b")
_REMOVES = re.compile(r"(?i)\b(remov\w+|delet\w+|drop\w*)\b")
_COMMIT_ID = re.compile(r"\b[0-9a-f]{7,64}\b")
_FILLER = frozenset(
    ("add", "chore", "code", "feat", "fix", "from", "old", "refactor", "unused", "use", "when", "with")
)


class Undone(NamedTuple):
    finding: Finding
    items: list[str]
    """The ids of the ledger's findings on the same lines."""


def find(examined: Examined, base: Tree, head: Tree, messages: Sequence[str]) -> list[Undone]:
    """One for each commit, the newest first."""
    recent = examined.recent
    by_commit = _by_commit(recent)
    if not by_commit or not isinstance(base, Revision):
        return []
    repository = base.repository
    tip = isinstance(head, Revision) and repository.find_commit(head.commit)
    if not tip and (reverting := repository.find_commit("REVERT_HEAD")):
        messages = [*messages, f"This reverts commit {reverting}."]
    unmerged = repository.ask("rev-list", f"{tip or 'HEAD'}..{base.commit}", "--") or ""
    found, ids = [], Ids()
    for commit in past.described(repository, by_commit):
        removals = by_commit[commit.id]
        texts = [recent.old[each.path].lines[line - 1].strip() for each in removals for line in each.lines]
        # To undo a revert is to land the work again.
        if _REVERTS.search(commit.subject) or any(
            _says_so(message, commit, texts, recent.commits) for message in messages
        ):
            continue
        # If the ledger closes all that stands on these lines, the code only took its earlier form.
        if items := _open_items(examined, removals):
            key = ids(RULE, *(each.path for each in removals), *texts)
            finding = _finding(key, commit, removals, items[0], recent)
            finding = _as_unmerged(finding, commit) if commit.id in unmerged else finding
            found.append(Undone(finding, [item.id for item, _ in items]))
    return found


def with_inherited(waivers: dict[str, Waiver], found: Sequence[Undone], config: Config) -> dict[str, Waiver]:
    """Once every finding on a commit's lines is waived, nothing of it is left to decide."""
    valid = {key for key, waiver in waivers.items() if not policy.objection(waiver, config)}
    return waivers | {
        finding.id: waivers[items[0]]
        for finding, items in found
        if finding.id not in valid and valid.issuperset(items)
    }


def _by_commit(recent: Recent) -> dict[str, list[Removal]]:
    found: dict[str, list[Removal]] = {}
    taken = set[tuple[str, int]]()
    for removal in recent.removals:
        # Two commits added the same lines if one is a cherry-pick of the other.
        if removal.is_back and not taken.issuperset(lines := {(removal.path, n) for n in removal.lines}):
            found.setdefault(removal.commit, []).append(removal)
            taken |= lines
    return {commit: each for commit, each in found.items() if _is_undone(each, recent.edited[commit])}


def _is_undone(removals: Sequence[Removal], edited: int) -> bool:
    """A stale copy undoes a commit in most files that both edit. Whoever builds on it takes back a detail."""
    return 2 * len(removals) >= edited or any(each.replaced > 1 for each in removals)


def _says_so(message: str, commit: Commit, texts: Sequence[str], recent: Collection[str]) -> bool:
    named = tuple(_COMMIT_ID.findall(message))
    numbers = re.findall(r"#\d+\b", commit.subject)[-1:]
    if commit.id.startswith(named) or any(re.search(rf"{number}\b", message) for number in numbers):
        return True
    if _REVERTS.search(message) and (
        commit.subject in message or not any(each.startswith(named) for each in recent)
    ):
        return True
    about = _words(" ".join([commit.subject, *texts]))
    for line in message.splitlines():
        said = _words(_REMOVES.sub("", _RESTORES.sub("", line)))
        shared = len(said & about)
        # "Remove an unused import from the cart" says nothing of "Fix crash on empty cart".
        if shared and (_RESTORES.search(line) or (_REMOVES.search(line) and (shared > 1 or len(said) == 1))):
            return True
    return False


def _words(text: str) -> set[str]:
    return {word for word in words(names_in(text.encode(errors="replace"))) if len(word) > 2} - _FILLER


def _open_items(examined: Examined, removals: Sequence[Removal]) -> list[tuple[Finding, Span]]:
    """The ledger's findings on the removed lines, the most important first, each with those lines."""
    runs = [run for removal in removals for run in _runs(removal)]
    paths, places = {each.path for each in removals}, dict[str | None, Span]()
    for entry in examined.entries:
        if entry.open and (at := entry.before).path in paths and entry.finding not in places:
            for run in runs:
                if run.path == at.path and run.line <= at.end_line and at.line <= run.end_line:
                    is_short = run.end_line - run.line < _LONGEST_SPAN
                    first = run.line if is_short else max(run.line, at.line)
                    places[entry.finding] = Span(at.path, first, min(run.end_line, first + _LONGEST_SPAN - 1))
                    break
    return [(each, places[each.id]) for each in examined.findings if each.id in places]


def _runs(removal: Removal) -> Iterator[Span]:
    """Its lines as stretches. A blank line or a closing brace does not end one."""
    first = last = removal.lines[0]
    for line in removal.lines[1:]:
        if line > last + 2:
            yield Span(removal.path, first, last)
            first = line
        last = line
    yield Span(removal.path, first, last)


def _finding(
    key: str,
    commit: Commit,
    removals: Sequence[Removal],
    lead: tuple[Finding, Span],
    recent: Recent,
) -> Finding:
    item, before = lead
    others = (run for each in removals for run in _runs(each) if not overlap(run, before))
    where = before.path if len(removals) == 1 else f"{len(removals):,} files"
    is_near = overlap(item.before, before)
    return Finding(
        id=key,
        rule=RULE,
        severity="warning",
        message=f'The change undoes commit {commit.id[:8]}, "{commit.subject}", in {where}',
        before=before,
        after=item.after if is_near else None,
        why="What that commit added there is gone, the lines from before it are back, and no message says"
        " that it is reverted. A stale branch or a stale copy of a file does this.",
        advice=f"Apply it again (`git show {commit.id[:8]}`). If it was meant to go, say in the commit"
        f" message that this reverts {commit.id[:8]}, or waive it.",
        before_source=recent.old[before.path].excerpt(before),
        after_source=item.after_source if is_near else "",
        related=tuple(others)[:_MOST_RELATED],
        added_in=commit,
    )


def _as_unmerged(finding: Finding, commit: Commit) -> Finding:
    """A branch that is only behind undoes nothing when it is merged."""
    return replace(
        finding,
        severity="note",
        message=f'The head is behind the base, and lacks commit {commit.id[:8]}, "{commit.subject}"',
        why="The head does not descend from that commit, so its lines look removed.",
        advice="Compare from where the branch started, as BASE...HEAD, or bring the branch up to date.",
    )
