"""A caller now chooses between old code and a new copy of it, and the copy lacks a check."""

from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from tieout.change.successors import Successors, likeness
from tieout.ledger.account import Account, place
from tieout.ledger.accounts import Accounts
from tieout.ledger.flow.model import Evaluation, Flow, Item, Path, clauses
from tieout.ledger.flow.statements import flow_of
from tieout.ledger.inlining import Definitions, Sides
from tieout.ledger.match.compare import Comparison
from tieout.ledger.match.renames import Renames
from tieout.syntax.model import Code
from tieout.syntax.source import Unit

_MOST = 30
_SHARED = 0.6
_PART = 0.3
_TWIN = 0.8


def find(
    caller: Comparison, sides: Sides, successors: Successors, renames: Renames
) -> Iterator[tuple[Item, Account]]:
    known = {call.code.kids[0].text for call in _calls(caller.old)}
    callees = (call.code.kids[0] for call in _calls(caller.new))
    methods = (
        each for code in callees if code.text not in known for each in _fresh_methods(code, successors)
    )
    fresh = dict.fromkeys((*methods, *filter(successors.is_fresh, caller.new.inlined)))
    copies = [each for each in fresh if each.kind == "function"][:_MOST]
    for original in _displaced(caller, sides.old, copies) if copies else ():
        for copy in copies:
            if _may_be_copy(original, copy, sides.new):
                yield from _missing(original, copy, caller.new, sides, renames)
    # The function itself may have become a choice between two copies of it.
    whole = caller.old.unit
    twins = [each for each in copies if each in caller.new.inlined and likeness(whole, each) >= _TWIN]
    for copy in twins if len(twins) > 1 else ():
        yield from _missing(whole, copy, caller.new, sides, renames, twins)


def _may_be_copy(original: Unit, copy: Unit, new: Definitions) -> bool:
    """Most of its names are the original's, and with its helpers it has a good part of them.

    A method may leave all its work to the rest of its class, so its own names say little.
    """
    is_alike = len(original.names & copy.names) >= _SHARED * len(copy.names)
    if not (is_alike or (copy.owner and copy.parent is None)):
        return False
    shared = len(original.names & (reach := new.reach(copy)))
    return shared >= _PART * len(original.names) and (is_alike or 2 * shared >= len(reach))


def _calls(flow: Flow) -> list[Evaluation]:
    found = (each for each in flow.evaluations if each.unit is flow.unit)
    unwrapped = (
        replace(each, code=each.code.kids[0]) if each.code.text == "await" and each.code.kids else each
        for each in found
    )
    return [each for each in unwrapped if each.code.kind == "call"]


def _fresh_methods(callee: Code, successors: Successors) -> list[Unit]:
    if callee.kind != "attr" or len(holders := successors.containing(callee.text.encode())) > 8:
        return []
    # The methods of an object that a factory returns are nested in the factory.
    found = (each for top in holders for each in top.walk() if each.name == callee.text)
    return list(filter(successors.is_fresh, found))


def _displaced(caller: Comparison, old: Definitions, copies: list[Unit]) -> list[Unit]:
    """The functions that the caller used to run, and now runs only under a new condition or not at all."""
    known = {link.clause for link in caller.old.paths} | {
        caller.renamed(link.clause) for link in caller.old.paths
    }
    choices = (each.code for each in caller.new.evaluations if each.code.kind == "or")
    fallbacks = {kid for code in choices for kid in code.kids[1:]}
    always = {
        call.code.kids[0].text
        for call in _calls(caller.new)
        if call.code not in fallbacks
        and all(link.clause in known or _is_refusal(link) for link in islice(clauses(call.path), _MOST))
    }
    callees = {call.code.kids[0].text: call.code.kids[0] for call in _calls(caller.old)}
    wanted = [code for name, code in callees.items() if name not in always and code.kind in ("name", "attr")]
    found = (each for code in wanted[:_MOST] for each in old.find(code, caller.old.unit, may_read=True)[:1])
    return [
        each
        for each in found
        if each.kind == "function"
        and not old.is_own(each)
        and each not in caller.old.inlined
        and old.other.get(each) not in copies
    ]


def _is_refusal(link: Path) -> bool:
    """It holds because a guard did not raise, which is no choice between two ways of doing the work."""
    return not link.encloses and any(each.test and each.test.exit == "raise" for each in link.items)


def _missing(
    original: Unit, copy: Unit, caller: Flow, sides: Sides, renames: Renames, twins: Sequence[Unit] = ()
) -> Iterator[tuple[Item, Account]]:
    before, after = sides.inliners(original, copy)
    comparison = Comparison(flow_of(original, before), flow_of(copy, after), renames)
    tests = [match for item, match in comparison.matches.items() if item.kind == "condition"]
    if sum(match.new is not None for match in tests) < max(2, len(tests) / 2):
        return
    in_caller = {item.term for item in caller.items if item.test and item.unit not in twins}
    # A copy that is made for one value of a parameter needs no operand that asks for that value.
    parameters = (
        term for each in comparison.old.items if each.kind == "parameter" for term in each.term.kids
    )
    fixed = {term for term in parameters if term.kind == "name" and term.text.encode() not in copy.names}
    for item, account in Accounts(comparison):
        is_check = "refuses" in account.signs
        if "operand" in account.signs and item.test:
            beside = (term for each in item.test.items if each is not item for term in each.term.walk())
            is_check = fixed.difference(beside).isdisjoint(item.term.walk())
        if (
            item.kind == "condition"
            and account.status == "dropped"
            and is_check
            and item.term not in in_caller
        ):
            siblings = (comparison.matches[each].new for each in (item.test.items if item.test else ()))
            sibling = next(filter(None, siblings), None)
            account.after = (
                place(sibling.unit, sibling.code) if sibling else account.near or place(copy, copy.code)
            )
            account.status = "bypassed"
            instead = "" if twins else f", in place of {original.title}"
            account.reason = f"{caller.unit.title} can now run {copy.title}, which lacks it{instead}"
            account.signs.add("copied")
            yield item, account
