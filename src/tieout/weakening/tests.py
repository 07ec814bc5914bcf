"""Hold each old test against what it became."""

from tieout.weakening.cause import Cause
from tieout.weakening.deletions import Deletions
from tieout.weakening.edits import Edits
from tieout.weakening.elsewhere import Elsewhere
from tieout.weakening.outline import Test
from tieout.weakening.report import Report
from tieout.weakening.skips import Skips
from tieout.weakening.suite import Suite


def find(suite: Suite, cause: Cause, report: Report) -> None:
    elsewhere = Elsewhere(suite, cause.renamed)
    skips, edits, deletions = (
        Skips(suite, cause, report),
        Edits(cause, elsewhere, report),
        Deletions(suite, cause, elsewhere),
    )
    followed: set[tuple[str, str]] = set()
    for old in sorted(suite.functions, key=lambda each: each.is_helper):
        new = suite.successor.get(old)
        if old.hidden_by or _is_misread(old, new, suite):
            continue
        if old.is_helper:
            # One that a compared test called has been judged with that test's values.
            if new and old.text != new.text and (old.file.path, old.title) not in followed:
                edits.compare(old, new, *suite.traces(old, new))
        elif new is None:
            deletions.gone(old)
        elif new.hidden_by or (suite.is_collected(old, suite.old) and not suite.is_collected(new, suite.new)):
            deletions.uncollected(old, new)
        elif suite.is_affected(old, new):
            before, after = suite.traces(old, new)
            followed.update((each.site.file.path, each.site.holder) for each in before.assertions)
            if not before.is_skipped and not skips.compare(old, new, before, after):
                edits.compare(old, new, before, after)
    skips.files()
    deletions.report(report)


def _is_misread(old: Test, new: Test | None, suite: Suite) -> bool:
    """Where the grammar lost its way, a test may only seem to be gone or to have lost something."""
    if new is not None:
        return old.has_error or new.has_error
    outline = suite.new.library.outline(old.file.path)
    return bool(outline and outline.file.errors and old.name.encode() in outline.file.source)
