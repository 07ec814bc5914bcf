"""Run the ledger on small changes held in memory."""

from textwrap import dedent

from tieout.checking.code import examine
from tieout.trees import Memory


def tree(files):
    return Memory(
        {
            path: text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode()
            for path, text in files.items()
        }
    )


def ledger(before, after, **options):
    """`after` holds only what differs; None deletes a file."""
    merged = {path: text for path, text in (before | after).items() if text is not None}
    return examine(tree(before), tree(merged), **options)


def alarms(before, after, **options):
    found = ledger(before, after, **options)
    assert found.unread == ()
    return [finding for finding in found.findings if finding.is_alarm]


def edited(source, old, new):
    assert old in source
    return source.replace(old, new, 1)


def line_of(source, text):
    source = dedent(source).lstrip("\n")
    return source[: source.index(text)].count("\n") + 1


def covers(finding, source, text):
    return finding.before.line <= line_of(source, text) <= finding.before.end_line


def open_items(before, after, **options):
    return [(e.status, e.before_text) for e in ledger(before, after, **options).entries if e.open]
