"""Tests that no longer run: skipped, expected to fail, or shut out by `.only`."""

import re
from collections import Counter
from collections.abc import Iterator

from tieout.change.identity import Ids
from tieout.evidence import Finding
from tieout.ledger.rank import Ranked
from tieout.ledger.weakening.suite import Suite, files_of
from tieout.leftovers.text import Text
from tieout.old_syntax.source import MODULE, Function, SourceFile

_MARKERS = {
    "python": rb"mark\.(?:skip(?:if)?|xfail)\b|pytest\.(?:skip|xfail)\("
    rb"|@(?:unittest\.)?(?:skip\w*|expectedFailure)\b"
    rb"|\.skipTest\(|raise (?:unittest\.)?SkipTest|__test__ = False",
    "javascript": rb"\b(?:it|test|describe|suite|context|this|t)(?:\.\w+)?"
    rb"\.(?:skip(?:If)?|only|todo|fixme|failing|fails)\b"
    rb"|(?<![\w.])(?:x(?:it|test|describe)|f(?:it|describe))\((?=[\"'`])|\{ (?:skip|only): (?:true|[\"'])",
    "go": rb"\b[tb]\.Skip(?:f|Now)?\(|//go:build ignore",
    "rust": rb"#\[ignore\b",
    "java": rb"@(?:Disabled\w*|Ignore)\b|\bassume(?:True|False)\(|enabled = false",
}
_EXCLUSIVE = re.compile(rb"only|^f(it|describe)")


def _markers(file: SourceFile | None) -> list[re.Match[bytes]]:
    if file is None:
        return []
    text = Text(file.path, file.source)
    found = re.finditer(_MARKERS[file.family], file.source)
    return [match for match in found if match[0].startswith(b"//go") or text.kind_at(match.start()) == "code"]


def _holder(file: SourceFile, offset: int) -> Function | None:
    around = (top for top in file.functions if top.start <= offset < top.end)
    inside = [each for top in around for each in top.walk() if each.start <= offset < each.end]
    inside = [each for each in inside if each.is_callable and each.name != MODULE]
    return min(inside, key=lambda each: each.end - each.start, default=None)


def find(suite: Suite) -> Iterator[Ranked]:
    ids, old = Ids(), suite.inventory.old
    if not files_of(old) and not any(b".only" in file.source for file in files_of(suite.inventory.new)):
        return
    for file in files_of(suite.inventory.new):
        before = old.tests.get(file.path) or old.files.get(file.path)
        now = _markers(file)
        had = Counter(match[0] for match in _markers(before)) if now else Counter()
        surplus = Counter(match[0] for match in now) - had
        for match in now:
            if not surplus[match[0]]:
                continue
            holder = _holder(file, match.start())
            was = suite.successors.predecessor.get(holder) if holder else None
            exclusive = bool(_EXCLUSIVE.search(match[0]))
            if was and len(re.findall(_MARKERS[file.family], was.text)) >= len(
                re.findall(_MARKERS[file.family], holder.text if holder else b"")
            ):
                continue
            if (
                exclusive
                or was
                or (holder is None and before and _covers_old_tests(suite, file, match.start()))
            ):
                yield _finding(file, match, holder, was, exclusive, ids)


def _covers_old_tests(suite: Suite, file: SourceFile, offset: int) -> bool:
    """A marker on a class or a whole file matters if what follows it was there before."""
    following = next((each for each in file.functions if each.start > offset and each.is_callable), None)
    line = file.source[file.source.rfind(b"\n", 0, offset) + 1 : offset]
    if b"=" in line and b"pytestmark" not in line:
        return False  # It only defines a marker.
    return following is None or not suite.successors.is_fresh(following)


def _finding(
    file: SourceFile,
    match: re.Match[bytes],
    holder: Function | None,
    was: Function | None,
    exclusive: bool,
    ids: Ids,
) -> Ranked:
    span, marker = file.span(match.start(), match.start() + 1), match[0].decode().rstrip("(")
    subject = f"The test `{holder.name}` is" if holder else f"Tests in {file.path} are"
    before = was.file.span(was.start, was.start + 1) if was else None
    finding = Finding(
        id=ids("skip", file.path, holder.title if holder else "", marker),
        rule="test-skipped",
        severity="warning",
        message=f"`{marker}` shuts out the other tests of {file.path}"
        if exclusive
        else f"{subject} now under `{marker}`",
        before=before,
        after=span,
        why="A test that does not run cannot fail.",
        advice="Take the marker out, or waive it.",
        before_source=was.file.excerpt(before) if was and before else "",
        after_source=file.excerpt(span),
    )
    return Ranked(0.55, finding)
