"""The changes of a session in order, with those that only put something back."""

import re
from bisect import bisect_left, bisect_right
from operator import attrgetter
from typing import Literal

from msgspec import Struct

from tieout.claims.changes.operands import (
    operands,
    redirected,
    restored_files,
    sources_and_targets,
    written_by,
)
from tieout.claims.changes.scripts import script_edits
from tieout.claims.changes.substance import changes_code, tests_in
from tieout.claims.logs.events import Edit, Place
from tieout.claims.paths import absolute, name, within
from tieout.claims.runs.wrappers import git_verb, unwrap
from tieout.claims.shell import Step
from tieout.filekinds import suffix, toolchain_of

Certainty = Literal["edit", "maybe", "switch"]
"""A source file changed; it may have; or the work tree moved to other commits, as after a finished task."""

_SUBSTITUTION = re.compile(r"[\d,]*s([/|#])((?:(?!\1).)*)\1((?:(?!\1).)*)\1\w*")
_MERGES = ("merge", "rebase", "cherry-pick", "revert", "apply", "am")
_SWITCHES = ("checkout", "switch", "pull", "reset")
_CODE_FOLDER = re.compile(r"/(?:src|lib|app|pkg|internal|cmd|crates|tests?)(?:/[^/]+){0,2}$")
_OUTPUT_FOLDER = re.compile(
    r"/(?:docs?|dist|build|target|out|coverage|logs?|node_modules|venv|\.claude)(?:/[^/]+)?$"
)
_ORDER = attrgetter("order")
_LEAVES_FILES = frozenset(("--check", "--stat", "--cached", "--abort", "--staged", "--soft", "-b", "-c"))


class Change(Struct, eq=False):
    order: int
    at: Place
    path: str
    """A file, or for a change to the whole tree the folder that it was made in."""
    certainty: Certainty
    text: str
    edit: Edit | None = None
    undoes: "list[Change]" = []
    undone_by: "Change | None" = None
    refused: bool = False
    """The command that would have made it never started."""
    _substantial: bool | None = None

    @property
    def substantial(self) -> bool:
        if self._substantial is None:
            self._substantial = self.edit is None or changes_code(self.edit)
        return self._substantial

    def cancels_after(self, order: int) -> bool:
        """Whether this was put back later, or only puts back what was changed since `order`."""
        return self.refused or bool(self.undone_by) or (bool(self.undoes) and self.undoes[0].order > order)


class Journal:
    def __init__(self) -> None:
        self.changes: list[Change] = []
        self._experiments: list[range] = []
        self._tests_before = [0]
        """For each change counted so far, the tests that those before it added."""
        self._by_path: dict[str, list[Change]] = {}
        self._stashes: list[Change] = []
        self._backups: dict[str, tuple[str, int]] = {}
        self._committed = 0
        self._reversed_patch = False

    def add_edit(self, order: int, edit: Edit, certainty: Certainty = "edit", verb: str = "") -> None:
        if not toolchain_of(edit.path):
            return
        verb = verb or {"create": "created", "delete": "deleted"}.get(edit.action, "edited")
        earlier = [change for change in self._by_path.get(edit.path, [])[-50:] if not change.undone_by]
        change = self._add(
            Change(order, edit.at, edit.path, certainty, f"{name(edit.path)} was {verb}", edit)
        )
        if edit.action == "delete":
            if earlier and earlier[0].edit and earlier[0].edit.action in ("create", "write"):
                self._restore(change, earlier)
        elif earlier and earlier[-1].edit and _reverses(edit, earlier[-1].edit):
            self._restore(change, earlier[-1:])

    def add_step(self, order: int, at: Place, step: Step) -> None:
        words = unwrap(step.words) or step.words
        program = name(words[0])
        for target in written_by(step):
            self.add_edit(order, redirected(at, step, target))
        if program == "git":
            self._git(order, at, step, *git_verb(words))
        elif program in ("sed", "perl"):
            self._in_place(order, at, step, words)
        elif program == "rm":
            for path in operands(words, step.cwd):
                self.add_edit(order, Edit(at, "", path, None, "delete"), "maybe")
        elif program in ("cp", "mv"):
            for source, target in sources_and_targets(words, step.cwd):
                self._copy(order, at, source, target, program == "mv")
        elif program == "patch":
            self._add(Change(order, at, step.cwd, "maybe", "a patch was applied"))
        elif program.startswith(("python", "node", "ruby")):
            paths, hunks = script_edits(step.stdin or words[-1])
            for path in paths:
                self.add_edit(
                    order, Edit(at, "", absolute(path, step.cwd), hunks), "edit" if hunks else "maybe"
                )

    def _in_place(self, order: int, at: Place, step: Step, words: list[str]) -> None:
        if not any(re.match(r"-[\dpnE]*i|--in-place", word) for word in words):
            return
        hunks = [(found[2], found[3]) for word in words if (found := _SUBSTITUTION.fullmatch(word))]
        endings = [word[2:] for word in words if word.startswith("-i.")]
        for path in operands(words, step.cwd):
            self._backups |= {path + ending: (path, order - 1) for ending in endings}
            self.add_edit(order, Edit(at, "", path, hunks or None))

    def doubt(self, orders: range) -> None:
        """A command failed, and may not have got as far as these changes."""
        for change in self.changes[-50:]:
            if change.order in orders and change.certainty == "edit":
                change.certainty = "maybe"

    def tests_written(self, since: int = 0) -> int:
        """About how many test cases the edits have added."""
        sums = self._tests_before
        for change in self.changes[len(sums) - 1 :]:
            sums.append(sums[-1] + (tests_in(change.edit) if change.edit else 0))
        return sums[-1] - sums[bisect_right(self.changes, since, key=_ORDER)]

    def after(self, order: int, most: int | None = None) -> list[Change]:
        start = bisect_right(self.changes, order, key=_ORDER)
        return self.changes[start : most and start + most]

    def in_experiment(self, order: int) -> bool:
        """Whether the code was then altered, only to be put back."""
        index = bisect_right(self._experiments, order, key=attrgetter("start"))
        return bool(index) and order in self._experiments[index - 1]

    def forget(self, orders: range) -> None:
        """Take back the changes of a command that never started."""
        start, end = (bisect_left(self.changes, order, key=_ORDER) for order in (orders.start, orders.stop))
        for change in self.changes[start:end]:
            change.refused = True
        del self.changes[start:end], self._tests_before[start + 1 :]

    def _add(self, change: Change) -> Change:
        self.changes.append(change)
        self._by_path.setdefault(change.path, []).append(change)
        return change

    def _restore(self, restore: Change, undone: list[Change]) -> None:
        restore.undoes = undone
        for change in undone:
            change.undone_by = restore
        if undone:
            start = undone[0].order
            while self._experiments and self._experiments[-1].stop >= start:
                start = min(start, self._experiments.pop().start)
            self._experiments.append(range(start, restore.order))

    def _since(self, path: str, order: int) -> list[Change]:
        return [
            c
            for c in self.changes[-200:]
            if c.order > order and within(c.path, path) and not (c.undone_by or c.undoes)
        ]

    def _copy(self, order: int, at: Place, source: str, target: str, moves: bool) -> None:
        original, saved_at = self._backups.get(source, ("", 0))
        if target == original:
            undone = self._since(original, saved_at)
            undone = sorted({*undone, *(self._since(source, saved_at) if moves else ())}, key=_ORDER)
            if undone:
                self._restore(
                    self._add(Change(order, at, original, "maybe", f"{name(original)} was put back")), undone
                )
            return
        if toolchain_of(source) or (moves and not suffix(source)):
            # `cp cart.py /tmp/keep` makes a file or, if that is a folder, a file in it.
            spellings = (target, target.removesuffix(f"/{name(source)}"))
            self._backups |= dict.fromkeys(spellings, (source, order - moves))
        if not moves:
            self.add_edit(order, Edit(at, "", target, None), "maybe")
            return
        # Either end may lie outside the checkout.
        self.add_edit(order, Edit(at, "", target, None, "create"), verb="moved into place")
        self.add_edit(order, Edit(at, "", source, None, "delete"), verb="moved")
        self._add_folder(order, at, source, "moved")

    def _add_folder(self, order: int, at: Place, path: str, verb: str) -> None:
        """The log does not list a folder, so it is known to hold code only by its name or an edit in it."""
        if suffix(path) or name(path).startswith(".") or name(path).isupper() or _OUTPUT_FOLDER.search(path):
            return
        edited = any(
            toolchain_of(change.path) and within(change.path, path) for change in self.changes[-200:]
        )
        certainty: Certainty = "edit" if edited or _CODE_FOLDER.search(path) else "maybe"
        self._add(Change(order, at, path, certainty, f"{name(path)} was {verb}"))

    def _git(self, order: int, at: Place, step: Step, verb: str, arguments: list[str]) -> None:
        def whole_tree(certainty: Certainty) -> Change:
            return self._add(Change(order, at, step.cwd, certainty, f"`git {verb}` changed the work tree"))

        plain = [word for word in arguments if not word.startswith("-")]
        if verb == "mv" and not {"-n", "--dry-run"} & {*arguments}:
            for source, target in sources_and_targets([verb, *arguments], step.cwd):
                self._copy(order, at, source, target, moves=True)
        elif verb == "rm" and "--cached" not in arguments:
            for path in operands([verb, *arguments], step.cwd):
                self.add_edit(order, Edit(at, "", path, None, "delete"))
                self._add_folder(order, at, path, "deleted")
        elif verb in ("commit", "add"):
            self._committed = order
        elif verb == "stash" and plain[:1] in (["pop"], ["apply"]):
            self._restore(whole_tree("maybe"), [self._stashes.pop()] if self._stashes else [])
        elif verb == "stash" and plain[:1] not in (["list"], ["show"], ["drop"], ["clear"]):
            self._stashes.append(whole_tree("maybe"))
        elif (
            verb in ("checkout", "restore")
            and "--staged" not in arguments
            and (files := restored_files(arguments))
        ):
            old_code = any(a.startswith("--source") for a in arguments) or plain[0] not in (*files, "HEAD")
            for path in (absolute(file, step.cwd) for file in files):
                undone = [] if old_code else self._since(path, self._committed)
                if undone or (old_code and (toolchain_of(path) or "." not in name(path))):
                    self._restore(
                        self._add(Change(order, at, path, "maybe", f"`git {verb}` replaced {name(path)}")),
                        undone,
                    )
        elif verb in (*_MERGES, *_SWITCHES) and not _LEAVES_FILES.intersection(arguments):
            last = self.changes[-1] if self.changes and not self.changes[-1].undoes else None
            # Straight after a switch of branch, a merge carries over the work that was just tested.
            switched = last is not None and last.certainty == "switch"
            change = whole_tree(
                "switch" if switched or verb in _SWITCHES or "--ff-only" in arguments else "maybe"
            )
            is_reversed = "-R" in arguments or "--reverse" in arguments
            if last and last.text == change.text and verb in ("checkout", "switch", "apply"):
                back = verb != "apply" or self._reversed_patch != is_reversed
                self._restore(change, [last] if back else [])
            self._reversed_patch = is_reversed


def _reverses(edit: Edit, earlier: Edit) -> bool:
    if edit.hunks and edit.action == "write":
        return edit.hunks[0][1] == earlier.original
    if not (edit.hunks and earlier.hunks):
        return False
    # A line that the earlier edit added must be there to take out. This rules out nearly all, cheaply.
    old, new = earlier.hunks[0]
    if (line := next((each for each in new.split("\n") if each not in old), None)) and not any(
        line in before for before, _ in (*edit.hunks, *earlier.hunks)
    ):
        return False
    removed, added = _difference(earlier.hunks)
    return bool(removed or added) and _difference(edit.hunks) == (added, removed)


def _difference(hunks: list[tuple[str, str]]) -> tuple[set[str], set[str]]:
    """The lines removed and added, without the context, which two edits seldom share."""
    old, new = (set("\n".join(side).split("\n")) for side in zip(*hunks, strict=True))
    return old - new, new - old
