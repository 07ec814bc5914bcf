"""Find each old check's counterpart: in its function's successor, then in helpers, then anywhere new."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from tieout.ledger import matching
from tieout.ledger.inventory import Inventory, Progress
from tieout.ledger.reach import Library, Reach, instance
from tieout.ledger.similarity import Lens
from tieout.ledger.successors import Successors
from tieout.syntax.model import Check
from tieout.syntax.source import Function
from tieout.syntax.tokens import is_name

_FLOOR, _FAR_FLOOR, _ANYWHERE_FLOOR = 0.5, 0.62, 0.7


class Account:
    """One old function: the checks that it ran, and those that its successor runs."""

    def __init__(self, old: Function, new: Function | None, lens: Lens) -> None:
        self.old, self.new, self.lens = old, new, lens
        self.olds = matching.pairable(old.checks)
        """Its own checks, and copies of those in helpers that it no longer calls."""
        self.news = list(new.checks) if new else []
        """The successor's checks, and copies of those in helpers that it newly calls."""

    @cached_property
    def helpers(self) -> list[Function]:
        return [each for each in dict.fromkeys(check.function for check in self.news) if each is not self.new]


class Pairing:
    def __init__(self, inventory: Inventory, progress: Progress) -> None:
        self.inventory = inventory
        self.successors = Successors(inventory.old.functions(), inventory.new.functions())
        self.library = Library(inventory)
        self.before, self.after = Reach(inventory.old, self.library), Reach(inventory.new, self.library)
        self.links: dict[Check, Check] = {}
        self.claims: dict[Check, list[Check]] = defaultdict(list)
        """The old checks that each new one stands for."""
        self.renamed = {
            new.name: old.name
            for old, new in self.successors.of.items()
            if old.name != new.name
            and old.name not in inventory.new.defined
            and new.name not in inventory.old.defined
        }
        functions = [each for top in self.successors.old for each in top.walk()]
        self.accounts = {old: Account(old, self.successors.of.get(old), self.lens(old)) for old in functions}
        self._gone = set(self.successors.gone)
        self._run(progress)

    def lens(self, old: Function) -> Lens:
        return Lens(old, self.inventory, self.renamed)

    def is_gone(self, function: Function) -> bool:
        return function in self._gone

    def lost(self, account: Account) -> list[Check]:
        return [check for check in account.olds if check not in self.links]

    def spare(self, account: Account) -> list[Check]:
        """The new checks of an account that stand for no old one of it."""
        used = {self.links.get(check) for check in account.olds}
        return [
            check
            for check in account.news
            if check not in used and (check.source or check not in self.claims)
        ]

    def link(self, found: dict[Check, Check]) -> None:
        self.links |= found
        for old, new in found.items():
            self.claims[new.root].append(old)

    def _run(self, progress: Progress) -> None:
        living = [account for account in self.accounts.values() if account.new]
        for account in living:
            self.link(matching.identical(account.olds, matching.pairable(account.news)))
        for index, account in enumerate(living):
            progress(f"pairing {index + 1} of {len(living)} functions")
            if self.lost(account):
                self._follow_calls(account)
                self._match_within(account)
        open_accounts = [account for account in living if self._wants(account)]
        self.library.prepare(
            account.new.file for account in open_accounts if account.new and self._new_calls(account)
        )
        for account in open_accounts:
            self._follow_far_calls(account)
        self._adopt_folded()
        for account in self.accounts.values():
            if self._wants(account):
                self._match_anywhere(account)

    def _wants(self, account: Account) -> bool:
        return any(not check.minor or check.error for check in self.lost(account))

    def _match_within(self, account: Account) -> None:
        self.link(
            matching.identical(self.lost(account), matching.pairable(self.spare(account)), placed=False)
        )
        if lost := self.lost(account):
            self.link(matching.closest(account.lens, lost, self.spare(account), self._floor))

    def _floor(self, old: Check, new: Check) -> float:
        """A helper that was there before holds many checks that have nothing to do with this caller."""
        return _FAR_FLOOR if new.source and not self.successors.is_fresh(new.function) else _FLOOR

    def _new_calls(self, account: Account) -> list[Check]:
        """The calls that the successor makes more often than the old function did."""
        own = [check for check in account.news if check.kind == "call" and not check.source]
        surplus = Counter(self.renamed.get(call.name, call.name) for call in own)
        surplus.subtract(check.name for check in account.old.checks if check.kind == "call")
        return [
            call
            for call in own
            if (call not in self.claims and surplus[self.renamed.get(call.name, call.name)] > 0)
            or any(map(self.successors.is_fresh, self.after.resolve(call.name, call.function)))
        ]

    def _follow_calls(self, account: Account) -> None:
        assert account.new
        account.news += self.after.expand(account.new, self._new_calls(account), lambda _: True)
        self._follow_mentions(account)
        called = {
            self.renamed.get(check.name, check.name) for check in account.new.checks if check.kind == "call"
        }
        ended = [check for check in account.old.checks if check.kind == "call" and check.name not in called]
        ended += [
            call
            for call in account.old.checks
            if call.kind == "call" and call.name in called and self._calls_gone(call)
        ]
        seen = list(self.before.expand(account.old, ended, lambda helper: self._is_left(helper, account)))
        reached = {check.function for check in seen}
        for child in account.old.children:
            if self.is_gone(child) and child not in reached:
                seen += [instance(check, None, {}) for each in child.walk() for check in each.checks]
        account.olds += matching.pairable(seen)

    def _calls_gone(self, call: Check) -> bool:
        helpers = self.before.resolve(call.name, call.function)
        return bool(helpers) and all(map(self.is_gone, helpers))

    def _is_left(self, helper: Function, account: Account) -> bool:
        """The old function reached this helper, and its successor does not."""
        now = self.successors.of.get(helper) or self.successors.untouched.get(helper)
        return now is None or now not in account.helpers

    def _follow_mentions(self, account: Account) -> None:
        """Callbacks, components, tables and nested functions are named without being called."""
        assert account.new
        reached = {account.new, *(check.function for check in account.news)}
        pending = [each for each in (account.new, *dict.fromkeys(c.function for c in account.news)) if each]
        for holder in dict.fromkeys(pending):
            if holder is not account.new and not self.successors.is_fresh(holder):
                continue
            for helper in self._mentioned(holder, account):
                if helper not in reached:
                    reached.add(helper)
                    own = [instance(check, None, {}) for check in helper.checks]
                    calls = [check for check in own if check.kind == "call"]
                    account.news += [*own, *self.after.expand(helper, calls, self.successors.is_fresh)]

    def _mentioned(self, holder: Function, account: Account) -> Iterator[Function]:
        yield from filter(self.successors.is_fresh, holder.children)
        for name in sorted(holder.vocabulary & self.inventory.new.by_name.keys()):
            for helper in self.after.resolve(name, holder):
                if self.successors.is_fresh(helper) or (
                    not helper.is_callable and name not in account.old.names
                ):
                    yield helper

    def _follow_far_calls(self, account: Account) -> None:
        assert account.new
        calls = [c for c in self._new_calls(account) if not self.after.resolve(c.name, c.function)]
        if seen := list(self.after.expand(account.new, calls, lambda _: True, far=True)):
            account.news += seen
            account.__dict__.pop("helpers", None)
            self._match_within(account)

    def _adopt_folded(self) -> None:
        """A function with no caller left may have been folded into another, which then holds much of it."""
        seen = {
            check.function for account in self.accounts.values() for check in account.olds if check.source
        }
        for old in self.successors.gone:
            account = self.accounts[old]
            own = [check for check in account.olds if not check.minor]
            if old in seen or not own:
                continue
            best: tuple[int, Function | None, list[Check], dict[Check, Check]] = (0, None, [], {})
            for top in self.successors.shortlist(old)[:4]:
                for new in top.walk():
                    if len(new.names & old.names) < 0.25 * len(old.names):
                        continue
                    pool = self._pool(new)
                    found = matching.closest(account.lens, account.olds, pool, lambda *_: _FAR_FLOOR)
                    if len(found) > best[0]:
                        best = (len(found), new, pool, found)
            if best[0] >= max(2, 0.4 * len(account.olds)) and any(not check.minor for check in best[3]):
                account.new, account.news = best[1], best[2]
                self.link(best[3])
                self._gone.discard(old)
                self._match_within(account)

    def _pool(self, new: Function) -> list[Check]:
        """What a function gained, with its fresh helpers. Checks that it had before tell nothing."""
        own = self.successors.predecessor.get(new)
        settled = own and own.title == new.title and len(new.names - own.names) < 5
        gained = [] if settled else [instance(check, None, {}) for check in new.checks]
        calls = [check for check in gained if check.kind == "call"]
        return gained + list(self.after.expand(new, calls, self.successors.is_fresh))

    def _match_anywhere(self, account: Account) -> None:
        lost = self.lost(account)
        holders: dict[Function, None] = {}
        for check in lost:
            if not check.minor or check.error:
                names = [token for token in check.tokens if is_name(token)]
                postings = sorted(filter(None, map(self.successors.containing, names)), key=len)
                holders |= dict.fromkeys(holder for posting in postings[:2] for holder in posting[:12])
        family = account.old.file.family
        functions = [each for top in holders if top.file.family == family for each in top.walk()]
        pool = [check for each in functions for check in each.checks if check not in self.claims]

        def floor(old: Check, new: Check) -> float:
            return _FLOOR + 0.05 if self.are_connected(account, new.function) else _ANYWHERE_FLOOR

        self.link(matching.closest(account.lens, [check for check in lost if not check.source], pool, floor))

    def are_connected(self, account: Account, other: Function) -> bool:
        """One calls the other."""
        one = account.new or account.old
        return other.called_as in one.names or one.called_as in other.names
