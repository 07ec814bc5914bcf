"""Hold each old test against what it became."""

import re
from collections import Counter

from tieout.weakening import differences, disabled, drops
from tieout.weakening.cause import Cause
from tieout.weakening.deletions import Deletions
from tieout.weakening.edit import Edit, Judge
from tieout.weakening.elsewhere import Elsewhere
from tieout.weakening.outline import Test
from tieout.weakening.report import Report
from tieout.weakening.skips import Skips
from tieout.weakening.suite import Suite

_ASSERTS_MORE = re.compile(rb"\s*($|// |# |(await |self\.)?(assert|expect|require)[^{]*[^{(,]$)")
_SAMPLE = 2
"""When the source changed too, so many unedited tests are followed for each changed helper or setting."""


def find(suite: Suite, cause: Cause, report: Report) -> None:
    judge = Judge(cause, Elsewhere(suite, cause.renamed), report, set())
    skips, deletions = Skips(suite, cause, report), Deletions(suite, cause, judge.elsewhere)
    followed, sampled = set[tuple[str, str]](), Counter[object]()
    for old in sorted(suite.functions, key=lambda each: each.is_helper):
        new = suite.successor.get(old)
        if old.hidden_by or _is_misread(old, new, suite):
            continue
        if old.is_helper:
            # One that a compared test called has been judged with that test's values.
            if new and old.text != new.text and (old.file.path, old.title) not in followed:
                edit = Edit(old, new, *suite.traces(old, new))
                if edit.were and suite.is_used(new):
                    _compare(edit, judge)
        elif new is None:
            deletions.gone(old)
        elif new.hidden_by or (suite.is_collected(old, suite.old) and not suite.is_collected(new, suite.new)):
            deletions.uncollected(old, new)
        elif reasons := suite.affecting(old, new):
            if reasons == {old} and cause.exists and _only_grew(old, new):
                continue
            sampled.update(reasons)
            if cause.exists and min(sampled[each] for each in reasons) > _SAMPLE:
                continue
            before, after = suite.traces(old, new)
            followed.update((each.site.file.path, each.site.holder) for each in before.assertions)
            if not before.is_skipped and not skips.compare(old, new, before, after):
                _compare(Edit(old, new, before, after), judge)
    skips.files()
    deletions.report(report)


def _compare(edit: Edit, judge: Judge) -> None:
    disabled.conditional(edit, judge)
    disabled.mocked(edit, judge)
    muted = disabled.muted(edit, judge)
    lost = [each for each in edit.lost if each not in muted]
    for old in (each for each in lost if each in edit.pairs):
        differences.report(old, edit.pairs[old], edit, judge)
    drops.report([each for each in lost if each not in edit.pairs], edit, judge)


def _only_grew(old: Test, new: Test) -> bool:
    """It gained lines that only assert more, so nothing needs to be followed."""
    were, are = Counter(old.text.split(b"\n")), Counter(new.text.split(b"\n"))
    if were == are or were - are or old.file.path != new.file.path or old.group.setting != new.group.setting:
        return False
    return all(map(_ASSERTS_MORE.match, are - were))


def _is_misread(old: Test, new: Test | None, suite: Suite) -> bool:
    """Where the grammar lost its way, a test may only seem to be gone or to have lost something."""
    if new is not None:
        return old.has_error or new.has_error
    outline = suite.new.library.outline(old.file.path)
    return bool(outline and outline.file.errors and old.name.encode() in outline.file.source)
