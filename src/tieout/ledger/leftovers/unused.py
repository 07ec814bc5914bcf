"""Functions that lost their last caller."""

from collections.abc import Iterator

from tieout.change.identity import Ids
from tieout.evidence import Finding
from tieout.ledger.pair import Pairing
from tieout.ledger.rank import Ranked
from tieout.ledger.search import Search
from tieout.old_syntax.source import Function, SourceFile

_MOST = 300


def find(pairing: Pairing, search: Search) -> Iterator[Ranked]:
    suspects = _suspects(pairing)
    ids = Ids()
    for name in sorted(search.unused(suspects)):
        function = suspects[name]
        start = function.nodes[0].start_byte
        span = function.file.span(start, start + 1)
        finding = Finding(
            id=ids("unused", function.file.path, function.title),
            rule="leftover-unused",
            severity="note",
            message=f"`{function.title}` lost its last caller outside tests",
            after=span,
            advice="Delete it, or call it again.",
            after_source=function.file.excerpt(span),
        )
        yield Ranked(0.15, finding)


def _suspects(pairing: Pairing) -> dict[str, Function]:
    """Functions that the old code called, and that the changed files name at most to define them."""
    new = pairing.inventory.new
    callers = {
        check.name: account.old.file
        for account in pairing.accounts.values()
        for check in account.old.checks
        if check.kind == "call" and check not in pairing.links and len(check.name) > 3
    }
    found: dict[str, Function] = {}
    elsewhere: dict[str, SourceFile] = {}
    for name, file in callers.items():
        if name in new.by_name and new.count(name) == 1:
            found[name] = new.by_name[name][0]
        elif not new.count(name) and name not in pairing.inventory.old.defined and len(elsewhere) < _MOST:
            elsewhere[name] = file
    pairing.families.library.prepare(dict.fromkeys(elsewhere.values()))
    found |= {
        name: each for name, file in elsewhere.items() for each in pairing.families.library.find(name, file)
    }
    return {
        name: function
        for name, function in found.items()
        if function.is_callable and b"@" not in function.header
    }
