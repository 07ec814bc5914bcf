"""From a checked change to its parts, and from a part to its prompt."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from tieout.checking import git_states, policy
from tieout.checking.code import is_open_item
from tieout.checking.result import Result
from tieout.errors import TieoutError
from tieout.evidence import Finding, Span, Waiver, overlap
from tieout.review import intent as intents
from tieout.review import prompts, settings, wording
from tieout.review.change import Change, digest
from tieout.review.citations import is_accountable
from tieout.review.diff import Line
from tieout.review.folding import Folding, Shown, heading
from tieout.review.split import Piece, cut, size_of, split
from tieout.trees import Tree

_LONGEST_INTENT = 12_000


class Part(NamedTuple):
    number: int
    pieces: list[Piece]
    items: list[Finding]
    """Most important first."""
    paths: list[str]
    intent: str


class Plan:
    def __init__(
        self,
        base: Tree,
        head: Tree,
        result: Result,
        message: str,
        rules: Tree,
        accepted: Sequence[Waiver],
        test: str = "",
    ) -> None:
        """`rules` and `accepted` are as for `check_trees`. A `test` command asks for witnesses."""
        self.config, _ = policy.load(rules, head)
        head = git_states.view(base, head, self.config.exclude).head
        self.base, self.head, self.result, self.accepted = base, head, result, accepted
        self.settings = settings.load(self.config)
        self.test = test
        self.template = _template(rules, self.settings.prompts, test)
        self.change = change = Change(base, head, self.config.exclude)
        self.intent = intents.read(base, head, message)
        self.items = [each for each in result.findings if is_accountable(each) and not each.waiver]
        self.closed = [(each.before, each.after) for each in result.ledger if not each.open and each.after]
        self.opened = list(self._open_places())
        self.folding = Folding(change.diff, change.old, change.new, self.closed, self.opened)
        self.not_shown = dict(change.left_out)
        """The changed files that are in no part, each with what it is."""
        self.parts = self._parts()

    def _open_places(self) -> Iterator[tuple[Span | None, Span | None]]:
        """A lost guard opens all that ran under it. Of unedited lines, only a finding's own are shown."""
        causes = {each.id: each.before for each in self.items}
        edited = {(file.old_path, row.old) for file in self.change.diff for row in file.rows if not row.new}
        for entry in self.result.ledger:
            if entry.open and entry.status != "waived":
                span = entry.before
                is_edited = any((span.path, n) in edited for n in range(span.line, span.end_line + 1))
                if is_edited or overlap(span, causes.get(entry.finding or "")):
                    yield span, entry.after
        yield from ((each.before, each.after) for each in self.items if each.is_alarm)

    def _parts(self) -> list[Part]:
        change, budget = self.change, self.settings.part_bytes
        flagged = {span.path for each in self.items for span in (each.before, each.after) if span}
        kinds = [None if flagged & {*file[:2]} else change.background(file) for file in change.diff]
        files = [file for file, kind in zip(change.diff, kinds, strict=True) if not kind]
        is_open = self.opened or any(map(is_open_item, self.items))
        if not is_open and self.folding.only_rearranges(files):
            self.not_shown |= {f.path: kind for f, kind in zip(change.diff, kinds, strict=True) if kind}
            return []
        groups = split(self.folding, files, self.items, self._links(), budget)
        room = [budget - sum(piece.size for piece in group) for group in groups]
        for file, kind in zip(change.diff, kinds, strict=True):
            if kind:
                pieces = cut(file, self.folding.show(file), budget)
                size = sum(piece.size for piece in pieces)
                # Only when there is one part: else an edit to a test could change a part that was answered.
                if len(groups) == 1 and size <= room[0] - budget // 2:
                    groups[0] += pieces
                    room[0] -= size
                else:
                    self.not_shown[file.path] = kind
        rank = {finding.id: number for number, finding in enumerate(self.items, 1)}
        ranked = [
            (sorted((each for piece in group for each in piece.items), key=lambda each: rank[each.id]), group)
            for group in groups
        ]
        # A part with the second to the twentieth item more likely holds a loss than one with only the first.
        ranked.sort(key=lambda pair: -sum(1 / rank[each.id] for each in pair[0]))
        return [self._part(number, group, items) for number, (items, group) in enumerate(ranked, 1)]

    def _part(self, number: int, pieces: list[Piece], items: list[Finding]) -> Part:
        paths = {path for piece in pieces if piece.file for path in piece.file[:2] if path}
        paths |= {span.path for each in items for span in (each.before, each.after) if span}
        return Part(number, pieces, items, sorted(paths), self.intent.about(paths))

    def _links(self) -> Iterator[tuple[Line, Line]]:
        for before, after in (*self.closed, *self.opened):
            if before and after:
                yield (before.path, before.line), (after.path, after.line)
        for run in self.folding.moves:
            yield from run

    def slots(self, part: Part) -> dict[str, str]:
        shown: dict[tuple[str, str], list[Shown]] = defaultdict(list)
        for piece in sorted(part.pieces, key=lambda piece: (piece.old.start, piece.new.start)):
            if piece.file:
                shown[piece.file.path, heading(piece.file)] += piece.shown
        return self.slots_for(part, part.items, shown)

    def slots_for(
        self, part: Part, items: Sequence[Finding], shown: Mapping[tuple[str, str], Sequence[Shown]]
    ) -> dict[str, str]:
        """`shown` holds each file's lines, under its path and its heading."""
        is_whole = len(self.parts) == 1
        return {
            "intent": wording.quoted(part.intent or "None is stated.", _LONGEST_INTENT),
            "items": wording.items(items),
            "diff": "\n\n".join("\n".join([key[1], *_lines(shown[key])]) for key in sorted(shown)),
            "scope": "Tests, documents and generated files may be left out too."
            + ("" if is_whole else " This is one part of a larger change; others read the other parts."),
        }

    def prompt(self, slots: Mapping[str, str], *, new: str, old: str, deliver: str) -> str:
        return prompts.fill(
            self.template,
            new=new,
            old=old,
            deliver=deliver,
            test=wording.quoted(self.test, _LONGEST_INTENT),
            **slots,
        )

    def size(self, part: Part) -> int:
        """The bytes of its prompt, less the names of folders."""
        return size_of(self.prompt(self.slots(part), new="", old="", deliver=""))

    def key(self, part: Part) -> str:
        """The same for as long as an answer to the part holds."""
        slots, change = self.slots(part), self.change
        files = (side.get(path, b"") for path in part.paths for side in (change.old, change.new))
        return digest(self.template, slots["intent"], slots["items"], slots["diff"], *files)


def _lines(shown: Sequence[Shown]) -> Iterator[str]:
    """With `...` wherever lines between two went to another part."""
    texts, last = [], None
    for each in shown:
        row = each.row
        steps = [b - a for a, b in zip(last or row[:2], row[:2], strict=True) if a and b]
        is_fold = each.text.startswith("...")
        texts += ["...", each.text] if steps and min(steps) > 1 and not is_fold else [each.text]
        last = None if is_fold else row[:2]
    return (text for text, group in groupby(texts) for _ in ([0] if text == "..." else group))


def _template(base: Tree, folder: str | None, test: str) -> str:
    """From the base, like all policy: a change must not write its own reviewer's instructions."""
    inside = posixpath.normpath(folder or "")
    listed = base.entries() if folder else ()
    paths = [path for path in listed if (posixpath.dirname(path) or ".") == inside and path.endswith(".md")]
    if folder and not paths:
        raise TieoutError(
            f"'prompts' in the config names {folder}, which holds no prompt in {base.label}; commit one"
        )
    loaded = prompts.load("review", base.read_many(paths))
    template = loaded["review"]
    for slot in sorted({"diff", "deliver"} - prompts.slots(template)):
        raise TieoutError(f"{inside}/review.md lacks the slot '{slot}'; add {{{{{slot}}}}} to it")
    start, mark, rest = template.partition("## The stated intent")
    return f"{start}{loaded['witness']}\n{mark}{rest}" if test else template
