"""Turn the matches of one comparison into accounts: with places, statuses, causes and reasons."""

import re
from collections.abc import Hashable, Iterator
from itertools import islice

from tieout.ledger.account import MAX_LINES, Account, Place, Status, cut, place
from tieout.ledger.flow.model import EXITS, SURROUNDINGS, Evaluation, Item, Test, clauses
from tieout.ledger.match.compare import Comparison
from tieout.ledger.match.emptiness import question
from tieout.ledger.match.model import Match
from tieout.ledger.parts import Parts

_CLASS = re.compile(r"\b(class|interface|object|record|struct|enum)\s")
_NOUNS = {"value": "assignment", "write": "assignment", "jump": "exit", "return": "returned value"}
_ERROR_ANSWER = re.compile(
    rb"(?i)\b4[0-2]\d\b|\berror[\"']? ?[:=]|forbidden|unauthori[sz]ed|denied|bad_?request|not_?allowed"
)
LOGGING = re.compile(
    rb"(?i)(await )?([\w.()$@>-]*(log(ger|ging)?|console|tracing|klog|zap|timber)(\(\))?(\.|::|->)\w+"
    rb"|\w*print\w*|\w*log[fs]?|_?log_\w+|echo|puts|debug|trace|info|warn(ing)?|error"
    rb"|fmt\.\w*print\w*|\w+\.(debug|info|warn(ing)?|trace)\w?)!?[( ]"
)


def noun(item: Item) -> str:
    if item.kind == "decorator" and item.unit.kind == "class":
        header = item.unit.file.text(item.unit.start, item.code.start)
        return "base class" if _CLASS.search(header) else "decorator"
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
        self._parts = Parts(comparison)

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
        account.cause = item.test or item.code
        account.restated = match.restated
        account.setting = _setting(match) if match.fault != "dropped" else ()
        account.signs |= {match.fault, *self._sort(item), *(["replaced"] if match.is_replaced else [])}
        if test := item.test:
            is_whole = all(self._is_dropped(each) for each in test.items)
            account.whole = place(item.unit, test.code) if is_whole and self._is_in(item, test) else None
            account.signs |= {"operand"} if not is_whole and match.fault == "dropped" else set()
            governed = [self._comparison.old.items[at] for at in test.governed[:MAX_LINES]]
            if all(LOGGING.match(each.unit.file.source, each.code.start) for each in governed):
                account.signs |= {"logging"} if governed or test.form == "if" else set()
            if is_whole and any(map(self._outlives_its_test, governed)):
                account.signs.add("unwrapped")
        account.cause = self._open_guard(item) or account.cause
        if match.fault == "dropped":
            account.cause = self._dropped_around(item) or account.cause
            if self._is_unreachable(item):
                account.signs.add("unreachable")
                account.reason = "Its text is still there, but it can no longer run"
            yield from self._parts.of_dropped(item, account)
        elif match.fault == "altered":
            if isinstance(match.new, Item) and match.new.kind != item.kind:
                account.reason = f"It is now a {noun(match.new)}"
            elif isinstance(match.new, Evaluation) and match.new.term.text == "?":
                account.signs.add("optional")
            if sign := self._respelling(match):
                account.signs.add(sign)
            yield from [account] if sign else self._parts.of_altered(match, account)
        else:
            self._describe(match, account)
            yield account
        if item.kind in ("condition", "error check"):
            self._parts.note(item.term if item.test else item.term.kids[0], account.cause)

    def _respelling(self, match: Match) -> str | None:
        """The sign for a test of emptiness that has become another test of the same value."""
        old, new = match.item, match.new
        if not (isinstance(new, Item) and old.test and new.test):
            return None
        before, after = question(old), question(new)
        if not (before and after) or self._comparison.renamed(before[0]) != after[0]:
            return None
        # The opposite question is right if the branches changed places, as for a new early exit.
        is_same_exit = old.test.exit != "" and old.test.exit == new.test.exit
        return "respelt part" if before[1] == after[1] else "reversed" if is_same_exit else None

    def _open_guard(self, item: Item) -> Test | None:
        """The guard that it is the exit of, if that is open because the exit is."""
        tests = item.path.items if item.kind in EXITS and item.path and item.path.encloses else ()
        return tests[0].test if tests and tests[0].test and self._is_open(tests[0].test) else None

    def _is_open(self, test: Test) -> bool:
        """It is still there, and what it protected is not protected."""
        return any(self._matches[each].fault == "unprotected" for each in test.items if each in self._matches)

    def _is_unreachable(self, item: Item) -> bool:
        """A whole `if` stands in the new function as it did, and the walk did not come to it."""
        old, new = self._comparison.old, self._comparison.new
        if item.test is None or item.test.form != "if" or item.unit is not old.unit or not new.skipped:
            return False
        text = old.unit.file.source[item.test.condition.start : item.test.condition.end]
        return any(text in new.unit.file.source[each.start : each.end] for each in new.skipped)

    def _outlives_its_test(self, item: Item) -> bool:
        fault = self._matches[item].fault if item in self._matches else ""
        return fault == "widened" or (fault == "altered" and item.kind == "raise")

    def _is_in(self, item: Item, test: Test) -> bool:
        return test.code.start <= item.code.start < test.code.end

    def _sort(self, item: Item) -> Iterator[str]:
        if item.kind in ("condition", "handler", "error check"):
            yield "condition"
        if item.kind == "condition" and item.test and item.test.exit and item.test.form != "choice":
            yield "guard"
        if item.test and item.test.exit == "raise" and item.test.form != "choice":
            yield "refuses"
        if item.test and item.test.exit == "return" and self._answers_with_error(item.test):
            yield "error answer"
        if item.kind == "call" and LOGGING.match(item.unit.file.source, item.code.start):
            yield "logging"
        is_injected = item.kind == "parameter" and any(part.kind == "call" for part in item.term.kids)
        if is_injected or (item.kind == "decorator" and item.code.kind != "other"):
            yield "decorator"

    def _answers_with_error(self, test: Test) -> bool:
        """A web handler refuses in this way, with no raise."""
        last = (self._comparison.old.items[at] for at in test.governed[-2:])
        texts = (each.unit.file.source[each.code.start : each.code.end] for each in last)
        return any(_ERROR_ANSWER.search(text[:300]) and not LOGGING.match(text) for text in texts)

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
            # `skip_hooks` may have become `with_hooks`.
            is_respelt = match.is_turned_round or self._comparison.renamed(item.term) != item.term
            account.signs |= {"respelt part"} if is_respelt else set()
        elif match.fault == "reordered":
            account.reason = (
                f"It now comes after {shown}" if witness else "It now comes before a guard that it followed"
            )
        elif match.fault == "widened" or isinstance(match.cause, Item):
            cause = match.cause
            account.cause = (cause.test or cause.code) if isinstance(cause, Item) else cause
            account.reason = "It is still there, but the conditions around it are not the same"
            account.signs |= {"inherited part"} if isinstance(cause, Item) else set()
        else:
            is_refusal = item.kind == "raise" and guard is not None
            # A script's statements are put under `if __name__ == "__main__":` with no harm.
            is_local = match.fault == "swallowed" or (
                item.unit.kind != "statements" and self._encloses(match)
            )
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
                account.signs |= {"condition", "guard", "refuses"}
                account.cause = guard.test if self._is_open(guard.test) else account.cause
            account.signs |= {"enclosed"} if is_local else set()

    def _encloses(self, match: Match) -> bool:
        """A new condition stands around it. A lock, a loop or a handler is none."""
        assert match.new
        return any(
            link.encloses and link.clause.kind not in SURROUNDINGS and match.witness in link.items
            for link in islice(clauses(match.new.path), MAX_LINES)
        )
