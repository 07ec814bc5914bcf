"""Several old copies of a check that became one new check."""

import re
from collections.abc import Iterable

from tieout.ledger.account import Account
from tieout.ledger.pair import Pairing
from tieout.ledger.similarity import key, outcome_tokens
from tieout.old_syntax.model import Check, Scope
from tieout.old_syntax.tokens import Tokens, is_constant, words


class Twins:
    def __init__(self, pairing: Pairing, account: Account) -> None:
        self.pairing, self.account, self.lens = pairing, account, account.lens

    def find(self, old: Check, candidates: Iterable[Check]) -> Check | None:
        repeats = (check for check in old.statement.checks if check is not old and key(check) == key(old))
        if found := next(filter(None, map(self.pairing.links.get, repeats)), None):
            return found
        for new in candidates:
            others = [
                check
                for check in self.pairing.claims.get(new.root, ())
                if check.statement is not old.statement
            ]
            if (
                others
                and self._is_copy(old, new)
                and any(self._serves_both(old, other, new) for other in others[:9])
            ):
                return new
        return None

    def _is_copy(self, old: Check, new: Check) -> bool:
        """The same test with the same consequence, or the same call with the same arguments."""
        if old.kind == "condition":
            return old.op == new.op and self.lens.subject(old, new) >= 0.8 and self._has_consequence(old, new)
        if old.kind == "handler":
            return old.left == new.left and self.lens.consequence(old, new) >= 0.6
        now = self.lens.back(new, new.tokens)
        alike = old.tokens == now or self.lens.overlap(words(old.tokens), words(now)) >= 0.85
        return old.name in now and (alike or self._is_general(old, new))

    def _is_general(self, old: Check, new: Check) -> bool:
        """Copies that differed in an argument or a receiver became one call with a new variable there."""
        callee = self.lens.back(new, new.left)
        if len(old.arguments) != len(new.arguments) or not (old.left == callee or _is_on_each(new)):
            return False
        pairs = zip(old.arguments, new.arguments, strict=True)
        differing = (now.value for was, now in pairs if was.value != self.lens.back(new, now.value))
        known = self.account.old.names
        return all(any(not is_constant((t,)) and t not in known for t in value) for value in differing)

    def _has_consequence(self, old: Check, new: Check) -> bool:
        was = old.statement.taken if old.statement.form != "assert" else old.statement.skipped
        if "unknown" in (was.exit, new.statement.taken.exit):
            return True
        same_side = (old.negated == new.negated) == (old.statement.form != "assert")
        now = new.statement.taken if same_side else new.statement.skipped
        if was.exit and was.exit != now.exit and (was.exit != "return" or not new.source):
            return False
        start, end = (
            (new.statement.start, new.statement.end) if same_side else (new.statement.end, new.function.end)
        )
        held = new.function.file.tokens(start, min(end, start + 3000)) + outcome_tokens(new, now)
        wanted = words(outcome_tokens(old, was))
        return len(wanted - words(self.lens.back(new, held))) <= 0.35 * len(wanted)

    def _serves_both(self, old: Check, other: Check, new: Check) -> bool:
        """A copy that stands where it stood, under its own conditions, does not cover another copy."""
        if old.kind == "condition" and self._lacks_difference(old, other, new):
            return False
        if other.function is not old.function and not (old.source or other.source):
            if new.function is self.account.new:
                return self.account.old in self.pairing.successors.shared
            return self._covers(old, new) and new not in map(self.pairing.links.get, self.account.olds)
        if old.statement.form in ("plain", "value") and self._reports_back(old, new):
            return True
        if not self._covers(old, new):
            return False
        if any(scope.statement.form == "cleanup" for scope in new.scopes()):
            return True
        if not set(map(_place, other.scopes())) <= set(map(_place, old.scopes())):
            return True  # It was hoisted out of both branches.
        if old.function is not other.function or self._is_generalised(other, new):
            return True
        if old.kind == "condition" and old.statement.taken.text != other.statement.taken.text:
            return new.statement.end - new.statement.start > 1.1 * (
                other.statement.end - other.statement.start
            )
        return self._was_way_out(old) or self._is_within_twin(old, other)

    def _lacks_difference(self, old: Check, other: Check, new: Check) -> bool:
        """`due < today` does not stand for `due < today + grace` as well."""
        was, sibling, now = words(old.tokens), words(other.tokens), words(self.lens.back(new, new.tokens))
        return old.function is other.function and now <= sibling < was

    def _covers(self, old: Check, new: Check) -> bool:
        """It runs wherever the old check ran: each old condition around it was around the old check too."""
        around = {_place(scope)[0] for scope in old.scopes()}
        for statement, _ in new.scopes():
            claims = [claim for check in statement.checks for claim in self.pairing.claims.get(check, ())]
            own = [claim for claim in claims if claim.function is old.function]
            if own and all(claim.statement.label not in around for claim in own):
                return False
        return True

    def _is_generalised(self, other: Check, new: Check) -> bool:
        """It now tests a variable, perhaps of a loop, where each copy had a value of its own."""
        return other.tokens != self.lens.back(new, new.tokens) and not words(other.tokens) <= words(
            new.tokens
        )

    def _is_within_twin(self, old: Check, other: Check) -> bool:
        """Each lay in its own copy of a block, and one of those blocks is left."""
        scope = old.statement.scope
        if not scope or scope == other.statement.scope or not scope.statement.checks:
            return False
        return scope.statement.checks[0] not in self.pairing.links

    def _enclosing(self, old: Check) -> tuple[Check | None, Check | None]:
        """The condition around a check, before and after."""
        scope = old.statement.scope
        was = scope.statement.checks[0] if scope and scope.statement.checks else None
        return was, self.pairing.links.get(was) if was else None

    def _reports_back(self, old: Check, new: Check) -> bool:
        """The branch that it lay in moved to a helper, which returns and leaves the rest to its caller."""
        _, now = self._enclosing(old)
        return now is not None and now.function is not new.function and now.statement.taken.exit == "return"

    def _was_way_out(self, old: Check) -> bool:
        """A call repeated before an early exit needs no copy once that exit is gone."""
        was, now = self._enclosing(old)
        if was is None or not was.statement.taken.exit or old.kind == "condition":
            return False
        return (
            now is None or now.statement.taken.exit != was.statement.taken.exit or now.negated != was.negated
        )


def _is_on_each(call: Check) -> bool:
    """Its receiver is the variable of a `for`."""
    loop = rb"\bfor\b[ (][\w ,<>]*\b%s\b ?(in\b|of\b|:)" % re.escape(call.left[0].encode())
    return len(call.left) == 2 and bool(re.search(loop, call.function.text))


def _place(scope: Scope) -> tuple[Tokens, bool]:
    return scope.statement.label, scope.taken
