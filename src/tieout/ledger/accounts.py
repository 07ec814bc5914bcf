"""Turn the matches of one comparison into accounts: with places, statuses, causes and reasons."""

import re
from collections.abc import Hashable, Iterator
from itertools import islice

from tieout.ledger.account import MAX_LINES, Account, Place, Status, cut
from tieout.ledger.flow.model import Evaluation, Item, Test, clauses
from tieout.ledger.flow.terms import Term
from tieout.ledger.match.compare import Comparison
from tieout.ledger.match.differences import edit_of
from tieout.ledger.match.model import Difference, Match
from tieout.syntax.model import Code
from tieout.syntax.source import Unit

_SHORT = 6
"""An item of more lines than this is reported by the parts of it that differ."""
_NOUNS = {"value": "assignment", "write": "assignment", "jump": "exit", "return": "returned value"}
_PARTS = {"pair": "key", "and": "operand", "or": "operand", "not": "operand"}
LOGGING = re.compile(
    rb"(?i)(await )?([\w.()]*(log(ger|ging)?|console|tracing|klog|zap)(\(\))?(\.|::|->)\w+"
    rb"|\w*print\w*|\w*log[fs]?|_?log_\w+|echo|puts|debug|trace|info|warn(ing)?|error"
    rb"|fmt\.\w*print\w*|\w+\.(debug|info|warn(ing)?|trace)\w?)!?[( ]"
)


def place(unit: Unit, code: Code) -> Place:
    return Place(unit.file, code.start, code.end, unit.title)


def noun(item: Item) -> str:
    if item.kind != "condition" or item.test is None:
        return _NOUNS.get(item.kind, item.kind)
    return {"assert": "assertion", "case": "case"}.get(item.test.form) or (
        "guard" if item.test.exit and item.test.form != "choice" else "condition"
    )


def closed(item: Item, new: Place, holder: Hashable, is_merged: bool = False) -> Account:
    old = place(item.unit, item.code)
    is_home = (old.file.path, old.function) == (new.file.path, new.function)
    return Account(
        noun(item), old, "merged" if is_merged else "kept" if is_home else "moved", new, holder=holder
    )


def _setting(match: Match) -> tuple[str, ...]:
    """A call put under `if total:` is another loss than the same call under `if user.is_nobody:`."""

    def tests(each: Item | Evaluation | None) -> list[str]:
        links = islice(clauses(each.path if each else None), MAX_LINES)
        return [place(atom.unit, atom.code).text for link in links for atom in link.items]

    known = set(tests(match.item))
    shown = [place(each.unit, each.code).text for each in (match.witness,) if each]
    values = {term.text for each in match.differences if each.new for term in each.new.walk()}
    return *(text for text in tests(match.new) if text not in known), *shown, *sorted(values)


class Accounts:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._matches = comparison, comparison.matches
        self._holder = comparison.old.unit
        self._origins: dict[Difference, Hashable] = {}

    def __iter__(self) -> Iterator[tuple[Item, Account]]:
        near = None
        for item, match in self._matches.items():
            after = place(match.new.unit, match.new.code) if match.new else None
            if after and not match.fault:
                near = after if item.kind != "parameter" else near
                yield item, closed(item, after, self._holder, match.is_merged)
                continue
            for account in self._open(match, after):
                account.near = near
                yield item, account

    def _open(self, match: Match, after: Place | None) -> Iterator[Account]:
        item = match.item
        status: Status = "dropped" if match.fault == "dropped" else "changed"
        account = Account(noun(item), place(item.unit, item.code), status, after, holder=self._holder)
        account.likeness, account.cause = match.likeness, item.test or item.code
        account.setting = _setting(match) if match.fault != "dropped" else ()
        account.signs |= {match.fault, *self._sort(item), *(["replaced"] if match.is_replaced else [])}
        if test := item.test:
            is_whole = all(self._is_dropped(each) for each in test.items)
            account.whole = place(item.unit, test.code) if is_whole and self._is_in(item, test) else None
            account.signs |= {"operand"} if not is_whole and match.fault == "dropped" else set()
            governed = [self._comparison.old.items[at] for at in test.governed[:MAX_LINES]]
            if governed and all(LOGGING.match(each.unit.file.source, each.code.start) for each in governed):
                account.signs.add("logging")
            if is_whole and any(
                each in self._matches and self._matches[each].fault == "widened" for each in governed
            ):
                account.signs.add("unwrapped")
        if match.fault == "dropped":
            account.cause = self._dropped_around(item) or account.cause
            yield from self._lost_parts(item, account) or [account]
        elif match.fault == "altered":
            yield from self._differing_parts(match, account)
        else:
            self._describe(match, account)
            yield account

    def _is_in(self, item: Item, test: Test) -> bool:
        return test.code.start <= item.code.start < test.code.end

    def _sort(self, item: Item) -> Iterator[str]:
        yield f"is {item.kind}"
        if item.test and item.test.exit and item.test.form != "choice":
            yield "guard" if item.kind == "condition" else "exits"
            if item.test.exit == "raise":
                yield "refuses"
        if item.kind == "call" and LOGGING.match(item.unit.file.source, item.code.start):
            yield "logging"
        if item.kind == "parameter" and any(part.kind == "call" for part in item.term.kids):
            yield "is decorator"
        if item.kind == "decorator" and item.code.kind == "other":
            yield "modifier"

    def _is_dropped(self, item: Item) -> bool:
        return item not in self._matches or self._matches[item].fault == "dropped"

    def _dropped_around(self, item: Item) -> Test | None:
        """The outermost test that went together with it, as far as the two fit in one finding."""
        found = None
        for link in islice(clauses(item.path), MAX_LINES):
            test = link.items[0].test if link.encloses and link.items else None
            is_gone = test and link.clause.kind != "trying" and all(map(self._is_dropped, test.items))
            if (
                test
                and is_gone
                and link.items[0].unit is item.unit
                and (not found or place(item.unit, test.code).lines <= MAX_LINES)
            ):
                is_near = (
                    item.unit.file.line(item.code.start) - item.unit.file.line(test.code.start) < MAX_LINES
                )
                found = test if is_near else found
        return found

    def _evaluations(self, item: Item) -> Iterator[Evaluation]:
        """Those of its own text, and not of the helpers that it calls."""
        listed = (self._comparison.old.evaluations[at] for at in item.parts)
        return (
            each
            for each in listed
            if each.unit is item.unit and item.code.start <= each.code.start < item.code.end
        )

    def _lost_parts(self, item: Item, account: Account) -> list[Account]:
        """A value that is too long for one entry is listed by its largest short parts."""
        if account.before.lines <= MAX_LINES or item.test:
            return []
        found, covered = [account], item.code.end + 1
        for each in reversed(list(self._evaluations(item))):
            part = place(item.unit, each.code)
            if each.code.end <= covered and part.lines <= MAX_LINES and each.code.kids:
                covered = each.code.start
                if not self._comparison.new.holds(self._comparison.renamed(each.term)):
                    found.append(
                        Account(
                            "part",
                            part,
                            "dropped",
                            holder=self._holder,
                            cause=account.cause,
                            signs=set(account.signs),
                        )
                    )
        return found

    def _differing_parts(self, match: Match, account: Account) -> Iterator[Account]:
        item, renamed = match.item, self._comparison.renamed
        own: dict[Term, Code] = {each.term: each.code for each in self._evaluations(item)}
        parts: list[tuple[Code | None, str, Difference]] = []
        edit: str
        for difference in match.differences:
            edit, code = edit_of(difference, renamed), own.get(difference.old) if difference.old else None
            is_variable = (
                code is not None and code.kind == "name" and difference.old and difference.old.kind != "name"
            )
            # A difference in the value of a local shows again in each use of it.
            if difference in self._origins and (code is None or is_variable):
                account.cause = self._origins[difference] if len(match.differences) == 1 else account.cause
                parts.append((None, "inherited", difference))
            else:
                self._origins.setdefault(difference, account.cause)
                is_moved = (
                    edit in ("removed", "replaced")
                    and difference.old
                    and difference.old.kids
                    and self._comparison.new.holds(renamed(difference.old))
                )
                parts.append((code, "respelt" if is_moved and edit == "replaced" else edit, difference))
        if match.new and isinstance(match.new, Item) and match.new.kind != item.kind:
            account.signs.add("other effect")
            account.reason = f"It is now a {noun(match.new)}"
        located = [
            (code, edit, each) for code, edit, each in parts if code and edit not in ("added", "inherited")
        ]
        if (
            account.before.lines <= _SHORT and not (len(located) == 1 and located[0][2].new is None)
        ) or not located:
            account.signs |= {f"{edit} part" for _, edit, _ in parts}
            account.signs |= {"one difference"} if len(parts) <= 1 else set()
            yield account
            return
        for code, edit, difference in located:
            is_gone = difference.new is None
            is_test = difference.old and (
                difference.old.text in ("==", "===", "<", "in") or self._is_operand(code, item)
            )
            kind = "operand" if is_test else _PARTS.get(code.kind, "argument" if is_gone else "part")
            kind = "argument" if kind == "key" and item.kind == "call" else kind
            signs = (
                account.signs | {f"{edit} part", "part"} | ({"one difference"} if len(parts) == 1 else set())
            )
            yield Account(
                kind,
                place(item.unit, code),
                "dropped" if is_gone else "changed",
                self._new_part(match, difference) or account.after,
                holder=self._holder,
                cause=account.cause if account.before.lines <= _SHORT else code,
                signs=signs | ({"operand"} if kind == "operand" and is_gone else set()),
                likeness=0.0 if is_gone else match.likeness,
            )

    def _is_operand(self, code: Code, item: Item) -> bool:
        return any(each.kind in ("and", "or") and code in each.kids for each in islice(item.code.walk(), 400))

    def _new_part(self, match: Match, difference: Difference) -> Place | None:
        if not isinstance(match.new, Item):
            return None
        listed = (self._comparison.new.evaluations[at] for at in match.new.parts)
        return next((place(each.unit, each.code) for each in listed if each.term == difference.new), None)

    def _describe(self, match: Match, account: Account) -> None:
        """For an item that is still there, but not as it was placed."""
        item, witness = match.item, place(match.witness.unit, match.witness.code) if match.witness else None
        shown = f"`{cut(witness.text)}`" if witness else "other code"
        guard = next(
            (link.items[0] for link in islice(clauses(item.path), 1) if link.encloses and link.items), None
        )
        if match.fault == "unprotected":
            account.status, account.after = "bypassed", witness or account.after
            account.reason = f"It is still there, but {shown} can now run without it"
        elif match.fault == "reversed":
            account.reason = "It is still tested, but with the other sign or another `and` or `or`"
        elif match.fault == "reordered":
            account.reason = (
                f"It now comes after {shown}" if witness else "It now comes before a guard that it followed"
            )
        elif match.fault == "widened":
            cause = match.cause
            account.cause = (cause.test or cause.code) if isinstance(cause, Item) else cause
            account.reason = "It is still there, but the conditions around it are not the same"
            account.signs |= {"inherited part"} if isinstance(cause, Item) else set()
        else:
            is_refusal = item.kind == "raise" and guard is not None
            is_local = match.fault == "swallowed" or (match.witness is not None and self._encloses(match))
            account.cause = (self._holder, match.cause)
            account.reason = (
                f"It is now inside the handler {shown}"
                if match.fault == "swallowed"
                else f"It now also depends on {shown}"
            )
            if is_refusal and is_local and guard and guard.test:
                account.status, account.kind = "bypassed", noun(guard)
                account.before = place(guard.unit, guard.test.condition)
                account.whole = place(guard.unit, guard.test.code)
                account.signs |= {"guard", "refuses"}
            account.signs |= {"enclosed"} if is_local else set()

    def _encloses(self, match: Match) -> bool:
        assert match.new and match.witness
        return any(
            link.encloses and match.witness in link.items
            for link in islice(clauses(match.new.path), MAX_LINES)
        )
