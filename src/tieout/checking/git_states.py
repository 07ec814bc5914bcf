"""What the state of a checkout keeps the ledger from seeing. Each is listed as unread, with its remedy."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tieout import config as configuration
from tieout.checking import waivers
from tieout.checking.revisions import LastCommitBase
from tieout.evidence import Unread
from tieout.filekinds import excluder, may_be_code
from tieout.trees import Revision, Tree, WorkTree
from tieout.trees.filters import Stored, as_stored, edited


class View(NamedTuple):
    head: Tree
    """The new tree, for the ledger to read."""
    gaps: tuple[Unread, ...]

    def unread(self, others: Sequence[Unread]) -> tuple[Unread, ...]:
        """The gaps and the ledger's own unread files. A gap knows the cause, so it wins."""
        return tuple(sorted({each.path: each for each in (*others, *self.gaps)}.values()))


def view(base: Tree, head: Tree, exclude: Sequence[str]) -> View:
    if not isinstance(base, Revision):
        return View(head, ())
    is_excluded = excluder(tuple(exclude))
    stored, files, others = Stored(head, {}), list(_unfetched(base, head)), list(_earlier_commits(base))
    if isinstance(head, WorkTree):
        stored = as_stored(head, base)
        files += [*_filtered(stored), *_left_out_of_merge(base, head, stored.tree)]
        others += [each for each in _dirty_submodules(head) if not is_excluded(each.path)]
    code = [each for each in files if may_be_code(each.path) and not is_excluded(each.path)]
    return View(stored.tree, (*code, *others, *_unfetched_policy(base, head)))


def _earlier_commits(base: Revision) -> Iterator[Unread]:
    if isinstance(base, LastCommitBase) and base.repository.find_commit(f"{base.commit}~"):
        yield Unread(
            ".",
            f"only the last commit was checked, since {base.branch} has no remote to show where the change"
            " starts; name the base, as in `tieout check HEAD~3`, or run `tieout history`",
        )


def _unfetched(base: Revision, head: Tree) -> Iterator[Unread]:
    sides = (base.unfetched(), head.unfetched())
    ends = " ".join(tree.commit[:12] for tree in (base, head) if isinstance(tree, Revision))
    for path in head.changes_from(base) if any(sides) else ():
        if blobs := " and ".join(side[path][:12] for side in sides if path in side):
            remedy = f"`git diff --stat {ends}` fetches all that the change needs"
            yield Unread(path, f"this partial clone lacks the blob {blobs}; {remedy}")


def _unfetched_policy(base: Revision, head: Tree) -> Iterator[Unread]:
    """Without its config, a project that forbids self-waivers would be judged by the defaults."""
    absent = base.unfetched()
    if absent:
        config = configuration.FILE if configuration.FILE in base.entries() else "pyproject.toml"
        absent = {path: absent[path] for path in (config, waivers.FILE) if path in absent}
    if blob := head.unfetched().get(waivers.FILE):
        absent = {**absent, waivers.FILE: blob}
    for path, blob in absent.items():
        yield Unread(path, f"this partial clone lacks its blob; `git cat-file -s {blob}` fetches it")


def _filtered(stored: Stored) -> Iterator[Unread]:
    for path, name in stored.doubtful.items():
        yield Unread(
            path,
            f"it was written since it was staged, and tieout does not run the clean filter '{name}';"
            " stage it with `git add`",
        )


def _dirty_submodules(work: WorkTree) -> Iterator[Unread]:
    for path, inner, staged in work.submodules():
        if inner.repository.find_commit("HEAD") != staged:
            state = "is at another commit than the one staged"
        elif edited(inner, Revision(inner.repository, staged)) or any(_dirty_submodules(inner)):
            state = "has uncommitted changes"
        else:
            continue
        yield Unread(path, f"this submodule {state}; run `tieout check {staged[:12]}` inside it")


def _left_out_of_merge(base: Revision, work: WorkTree, result: Tree) -> Iterator[Unread]:
    """The ledger accounts for the base's code. What a merge brings in from elsewhere is not in the base."""
    repository = work.repository
    for commit in repository.incoming():
        fork = repository.ask("merge-base", commit, "HEAD", base.commit)
        if not fork or fork == commit:
            continue
        before, theirs = Revision(repository, fork), Revision(repository, commit)
        changed = [path for path in theirs.changes_from(before) if may_be_code(path)]
        # A file that this side renamed takes the other side's lines under its new name.
        renamed = [path for path, (old, _) in result.changes_from(before).items() if not old]
        elsewhere = _lines(b"\n".join(result.read_many(filter(may_be_code, renamed)).values()))
        sides = zip(before.stream(changed), theirs.stream(changed), result.stream(changed), strict=True)
        for (path, old), (_, added), (_, now) in sides:
            if lost := len(_lines(added) - _lines(old) - (elsewhere if now is None else _lines(now))):
                yield Unread(
                    path,
                    f"the merge in progress leaves out {lost:,} line{'s' * (lost > 1)} that {commit[:8]}"
                    f" added; `tieout check {commit[:12]}` compares with that side",
                )


def _lines(content: bytes | None) -> set[bytes]:
    return {line.strip() for line in (content or b"").splitlines()} - {b""}
