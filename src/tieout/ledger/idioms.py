"""Checks with no counterpart of their own that live on in another form."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property

from tieout.ledger.account import Account
from tieout.ledger.pair import Pairing
from tieout.ledger.similarity import key, outcome_tokens, setting
from tieout.ledger.twins import Twins
from tieout.old_syntax.language import types
from tieout.old_syntax.model import Check
from tieout.old_syntax.tokens import is_constant, is_literal, words

_BOUNDS = types("min max clamp Min Max saturating_sub checked_sub")
_RAISING = types(
    "ok_or ok_or_else expect unwrap context with_context requireNonNull checkNotNull orElseThrow"
)
_RELEASES = types("close release unlock acquire lock dispose cleanup shutdown")
_LIMIT = 200


class Idioms:
    def __init__(self, pairing: Pairing, account: Account) -> None:
        self.pairing, self.account, self.lens = pairing, account, account.lens
        self._inlining: dict[Check, bool] = {}

    def find(self, old: Check) -> tuple[Check | None, str] | None:
        """The check that absorbed `old`, and how."""
        ways: list[tuple[Callable[[Check], Check | None], str]] = [
            (self._inlined, "its helper's checks are run in place"),
            (self._twin, "one check now serves for several"),
            (self._default, "a shorthand does the same"),
            (self._row, "it became data"),
            (self._variable, "its variable was inlined"),
            (self._complement, "it became the other branch"),
            (self._dispatch, "each case has its own function"),
        ]
        return next(((new, how) for way, how in ways if (new := way(old))), None)

    @cached_property
    def spare(self) -> list[Check]:
        return self.pairing.spare(self.account)

    @cached_property
    def _gained(self) -> list[Check]:
        """The table rows and shorthands that the old function did not have."""
        had = Counter(key(check) for check in self.account.old.checks)
        found = []
        for check in self.spare:
            if check.kind in ("entry", "default"):
                spelt = (check.kind, self.lens.back(check, check.left), "", ())
                had[spelt] -= 1
                if had[spelt] < 0:
                    found.append(check)
        return found

    @cached_property
    def _holding(self) -> dict[str, list[Check]]:
        index = defaultdict(list)
        for check in self._gained + [
            each for each in self.account.news if each.kind not in ("entry", "default")
        ]:
            for word in words(self.lens.back(check, check.tokens)) | {""}:
                index[word].append(check)
        return index

    def _sharing(self, old: Check, *kinds: str) -> list[Check]:
        """New checks that share one of its two rarest words."""
        found = words(old.tokens + old.origin) if old.kind != "handler" else {""}
        postings = sorted(filter(None, (self._holding.get(word) for word in sorted(found))), key=len)
        listed = (check for posting in postings[:3] for check in posting[:_LIMIT] if check.kind in kinds)
        return list(dict.fromkeys(listed))

    @cached_property
    def _through(self) -> dict[Check, list[Check]]:
        """The old checks that each old call led to."""
        found = defaultdict(list)
        for check in self.account.olds:
            via = check.via
            while via:
                found[via].append(check)
                via = via.via
        return found

    def _inlined(self, old: Check) -> Check | None:
        # The span of a pattern's check leaves out the call whose result it matches.
        end = max(old.end, old.statement.test[1]) if len(old.statement.checks) == 1 else old.end
        within = (
            c for c in self._through if old.start <= c.start and c.end <= end and c.function is old.function
        )
        for call in [old] if old.kind == "call" else within:
            inner = self._through.get(call, [])
            inner = [check for check in inner if not check.minor] or inner
            kept = [self.pairing.links[check] for check in inner if check in self.pairing.links]
            if kept and (len(kept) >= 0.5 * len(inner) or self.pairing.is_gone(inner[0].function)):
                return kept[0]
        return None

    def is_inlined(self, call: Check) -> bool:
        """The successor runs most of what a helper did, without calling it."""
        while call.via:
            call = call.via
        if call not in self._inlining:
            inner = [check for check in self._through[call] if not check.minor]
            kept = sum(check in self.pairing.links for check in inner)
            self._inlining[call] = kept >= max(2, 0.6 * len(inner))
        return self._inlining[call]

    def _twin(self, old: Check) -> Check | None:
        return Twins(self.pairing, self.account).find(old, self._sharing(old, old.kind))

    def _default(self, old: Check) -> Check | None:
        if old.kind in ("call", "handler"):
            return self._managed(old)
        if (
            old.kind != "condition"
            or old.op == "is"
            or (old.op == "==" and is_literal(old.right) and old.right[0][0] == '"')
        ):
            return None
        raises = "raise" in (old.statement.taken.exit if old.statement.form != "assert" else "raise",)
        for new in self._sharing(old, "default"):
            tokens = self.lens.back(new, new.left)
            if (old.op in ("<", ">")) != (not _BOUNDS.isdisjoint(tokens)):
                continue
            if raises and _RAISING.isdisjoint(tokens) and new.function.file.family != "rust":
                continue
            for wanted in (words(old.tokens), words(old.origin)):
                if wanted and self.lens.weigh(wanted & words(tokens)) >= 0.7 * self.lens.weigh(wanted):
                    return new
        return None

    def _managed(self, old: Check) -> Check | None:
        """`close()` became a `with`, or a handler became `suppress` or a lookup with a default."""
        for new in self._gained[:_LIMIT]:
            if old.kind == "call" and new.left[:1] == ("with",) and old.name.lower() in _RELEASES:
                return new
            if old.kind == "handler" and new.kind == "default":
                guarded = words(outcome_tokens(old, old.statement.skipped))
                lookup = old.name in ("KeyError", "AttributeError") and len(words(new.left) & guarded) > 1
                if old.name in new.left or lookup:
                    return new
        return None

    def _row(self, old: Check) -> Check | None:
        """A row of a new table holds what told this check from its siblings."""
        if old.kind not in ("condition", "call", "handler"):
            return None
        selects = old.op in ("==", "is") and is_constant(old.right)
        own = words(old.right[-1:]) if selects else words(old.tokens)
        strings = {token for token in old.tokens if token[0] == '"'}
        for new in self._sharing(old, "entry"):
            row = words(self.lens.back(new, new.left))
            if old.kind == "handler":
                fits = old.name in new.left
            else:
                read = own <= row | self._readers and bool((own & row) - self._readers)
                fits = bool(own) and (own <= row or read or (bool(strings) and strings <= set(new.left)))
            if fits:
                return new
        return None

    @cached_property
    def _readers(self) -> frozenset[str]:
        """The words of the new code that may read such a table."""
        readers = (check for check in self.spare if check.kind in ("condition", "call"))
        return frozenset().union(*(words(check.tokens + check.origin) for check in readers))

    def _variable(self, old: Check) -> Check | None:
        """`ok = a and b; if ok` became `if a and b`."""
        if old.kind != "condition" or old.op or len(old.left) != 1 or not old.origin:
            return None
        origin = words(old.origin)
        for new in self._sharing(old, "condition"):
            tested = words(self.lens.back(new, new.tokens))
            if new.statement.form != "value" and tested and len(tested & origin) >= 0.6 * len(tested):
                earlier = self.pairing.claims.get(new.root, [])
                if any(
                    check.statement.form == "value" or check.function is not old.function for check in earlier
                ):
                    return new
        return None

    def _complement(self, old: Check) -> Check | None:
        """The last case of several became the `else` of the others."""
        if old.kind != "condition":
            return None
        for new in self._sharing(old, "condition"):
            if new.root in self.pairing.claims and words(old.left) == words(self.lens.back(new, new.left)):
                other = self.pairing.claims[new.root][0]
                was_else = self.lens.outcomes(old, old.statement.taken, other, other.statement.skipped) > 0.95
                now = max(
                    self.lens.outcomes(old, old.statement.taken, new, each)
                    for each in (new.when_true, new.when_false)
                )
                exhaustive = old.statement.form == "arm" and old.function.file.family == "rust"
                opposite = (
                    key(old) == key(other) and old.negated != other.negated and setting(old) == setting(other)
                )
                if (
                    now > 0.8
                    and not was_else
                    and other.statement is not old.statement
                    and (exhaustive or opposite)
                ):
                    return new
        return None

    def _dispatch(self, old: Check) -> Check | None:
        """A test of a type or a tag became a method of that type."""
        if old.kind != "condition" or old.op not in ("==", "is") or not is_constant(old.right):
            return None
        tag, known = words(old.right[-1:]), self.pairing.inventory.new.by_name
        for call in (check for check in self.spare[:_LIMIT] if check.kind == "call" and tag):
            for method in filter(self.pairing.successors.is_fresh, known.get(call.name, ())):
                if method.owner and method.owner != self.account.old.owner and tag <= words((method.owner,)):
                    return call
        return None
