"""Prove from git's objects that the graded work is committed."""

from tieout.contract.candidate import from_folder, tidy
from tieout.contract.model import Candidate, Case
from tieout.contract.result import Check, some
from tieout.contract.snapshot import differing, read_tree


def check(case: Case, candidate: Candidate) -> Check:
    revision = candidate.revision
    if revision is None or case.base is None:
        return Check(False, "the work is not committed: the candidate is neither a revision nor a work tree")
    repository = revision.repository
    held = tidy(case, Candidate("", read_tree(revision))).files
    # An amended commit does not descend from the base, so new only means: not in the base's history.
    is_old = case.base.repository.ask("merge-base", "--is-ancestor", revision.commit, case.base.commit)
    if is_old is not None:
        return Check(False, f"the work is not committed: {revision.commit[:8]} is not a new revision")
    if held == case.start.files:
        return Check(False, f"the work is not committed: {revision.commit[:8]} changes nothing")
    on_disk = tidy(case, from_folder(case, candidate.checkout)).files if candidate.checkout else held
    if left := differing(held, candidate.files) or differing(held, on_disk):
        return Check(False, f"the work is only partly committed; not as in the commit: {some(left)}")
    if candidate.checkout:
        staged = repository.ask("diff-index", "--cached", "--name-only", revision.commit, "--")
        if staged is None:
            return Check(None, "git could not compare the index with the commit")
        if staged:
            return Check(False, f"the status is not clean; staged: {some(staged.splitlines())}")
    return Check(True, f"the work is committed as {revision.commit[:8]}")
