"""From what the user typed to the commits to check: those of the main line, so a merge is one change."""

from typing import Literal, NamedTuple

from tieout.change.past import commit_of
from tieout.errors import TieoutError
from tieout.trees import Repository

DEFAULT_COUNT = 100
MOST_LATER = 500

Kind = Literal["commit", "merge", "root", "shallow"]
"""`shallow` is a commit whose parent this clone lacks."""


class Step(NamedTuple):
    commit: str
    parent: str
    """The first. Empty for `root` and `shallow`."""
    kind: Kind
    date: str
    subject: str
    message: str
    """What a merge says of the change. The messages of its commits are read by `check`."""


class Selection(NamedTuple):
    steps: list[Step]
    """The newest first."""
    later: list[Step]
    """The first commits between the range and the tip, the newest first. They may restore a loss."""
    unsearched: int
    """How many more there are."""
    tip: str
    tip_label: str
    """HEAD, or the end of a range that HEAD does not descend from."""


def select(repository: Repository, given: str | None, count: int | None) -> Selection:
    if count is not None and count < 1:
        raise TieoutError(f"-n {count} leaves no commit to check; give a count of 1 or more")
    left, dots, right = (given or "HEAD").rpartition("..." if "..." in (given or "") else "..")
    head = repository.find_commit("HEAD")
    end = repository.commit(right or "HEAD")
    start = [f"^{repository.commit(left or 'HEAD')}"] if dots else []
    limit = [f"-n{min(count or DEFAULT_COUNT, 2**31 - 1)}"] if count or not dots else []
    steps = _steps(repository, *limit, end, *start)
    if not steps:
        raise TieoutError(f"'{given}' holds no commit; name the older end first, as in HEAD~50..HEAD")
    if not head or repository.ask("merge-base", "--is-ancestor", end, head) is None:
        return Selection(steps, [], 0, end, end[:8] if end.startswith(right) else right)
    later = _steps(repository, head, f"^{end}")
    return Selection(steps, later[-MOST_LATER:], len(later[:-MOST_LATER]), head, "HEAD")


def _steps(repository: Repository, *arguments: str) -> list[Step]:
    options = ("--first-parent", "-z", "--encoding=UTF-8", "--format=%H%n%P%n%cs%n%s%n%b")
    steps = []
    for record in repository.git("log", *options, *arguments, "--").decode(errors="replace").split("\0")[:-1]:
        commit, parents, date, subject, body = record.split("\n", 4)
        parent, _, merged = parents.partition(" ")
        kind: Kind = "merge" if merged else "commit" if parent else _first_kind(repository, commit)
        message = ""
        if merged:
            # GitHub and GitLab put the title of the pull request under a subject that only names branches.
            message = body.strip() if subject.startswith("Merge ") else f"{subject}\n\n{body}"
            title = message.partition("\n")[0]
            subject = f"{title} ({subject.partition(' from ')[0]})" if title not in ("", subject) else subject
        steps.append(Step(commit, parent, kind, date, commit_of(commit, subject).subject, message))
    return steps


def _first_kind(repository: Repository, commit: str) -> Kind:
    headers = repository.git("cat-file", "commit", commit).partition(b"\n\n")[0]
    return "shallow" if b"\nparent " in headers else "root"
