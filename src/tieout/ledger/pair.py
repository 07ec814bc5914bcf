"""Find each old check's counterpart: in its function's successor, then in helpers, then anywhere new."""

import math
from collections import defaultdict
from functools import partial

from tieout.ledger import matching
from tieout.ledger.account import Account
from tieout.ledger.family import Families
from tieout.ledger.inventory import Inventory, Progress
from tieout.ledger.similarity import Lens
from tieout.ledger.successors import Successors
from tieout.old_syntax.model import Check
from tieout.old_syntax.source import Function
from tieout.old_syntax.tokens import is_name, words

# The least score for a counterpart. The further away it lies, the more look-alikes there are.
_NEAR, _RELATED, _FAR, _ANYWHERE = 0.5, 0.56, 0.62, 0.7
_Trial = tuple[Function, list[Check], dict[Check, Check]]


class Pairing:
    def __init__(self, inventory: Inventory, successors: Successors, progress: Progress) -> None:
        self.inventory = inventory
        self.successors = successors
        self.families = Families(inventory, self.successors)
        self.before, self.after = self.families.before, self.families.after
        self.links: dict[Check, Check] = {}
        self.claims: dict[Check, list[Check]] = defaultdict(list)
        """The old checks that each new one stands for."""
        self._taken: set[Check] = set()
        """A caller takes only its copy of a helper's check, which leaves the check to the helper itself."""
        functions = self.successors.changed()
        self.accounts = {old: Account(old, self.successors.of.get(old), self.lens(old)) for old in functions}
        self._gone = set(self.successors.gone)
        self._run(progress)

    def lens(self, old: Function) -> Lens:
        return Lens(old, self.successors.of.get(old), self.inventory, self.successors.renamed)

    def is_gone(self, function: Function) -> bool:
        return function in self._gone

    def lost(self, account: Account) -> list[Check]:
        return [check for check in account.olds if check not in self.links]

    def spare(self, account: Account) -> list[Check]:
        """The new checks of an account that stand for no old one of it."""
        used = {self.links.get(check) for check in account.olds}
        return [c for c in account.news if c not in used and (c.source or c not in self._taken)]

    def _link(self, found: dict[Check, Check]) -> None:
        self.links |= found
        self._taken.update(found.values())
        for old, new in found.items():
            self.claims[new.root].append(old)

    def _run(self, progress: Progress) -> None:
        living = {account: account.new for account in self.accounts.values() if account.new}
        for account in living:
            self._link(matching.identical(account.olds, matching.pairable(account.news)))
        calls = {}
        for index, (account, successor) in enumerate(living.items()):
            progress(f"pairing {index + 1} of {len(living)} functions")
            self.families.add_left_behind(account, successor, self.lost(account))
            if wanted := [check for check in self.lost(account) if not matching.is_trivial(check)]:
                calls[account] = self.families.new_calls(account, self.claims)
                self.families.add_helpers(account, successor, calls[account], self.families.quest(wanted))
            self._match_within(account)
        self._follow_far({account: found for account, found in calls.items() if self._missing(account)})
        self._adopt_folded()
        for account in self.accounts.values():
            self._match_elsewhere(account)
            self._follow_siblings(account)

    def _missing(self, account: Account) -> list[Check]:
        """The lost checks that would be reported."""
        owed = (check for check in self.lost(account) if not check.source or self.is_gone(check.function))
        return [check for check in owed if not check.minor or check.error]

    def _match_within(self, account: Account) -> None:
        """Its own checks choose first: a surviving helper's are only there in case it was inlined."""
        for borrowed in (False, True):
            lost = [
                c for c in self.lost(account) if borrowed == bool(c.source and not self.is_gone(c.function))
            ]
            if lost:
                self._link(matching.identical(lost, matching.pairable(self.spare(account)), placed=False))
            if lost := matching.worth_scoring([check for check in lost if check not in self.links]):
                used = (self.links[check].root for check in account.olds if check in self.links)
                floor = partial(self._floor, account.questions())
                self._link(matching.closest(account.lens, lost, self.spare(account), floor, used))

    def _floor(self, questions: dict[tuple[Function, int], str], old: Check, new: Check) -> float:
        asked = questions.get((new.function, new.end)) if old.op and not new.op else None
        if asked and words((asked,)).isdisjoint(words(old.tokens)):
            return (
                math.inf
            )  # Passing `limit` to a helper is no test of it: the helper's own checks must show that.
        return _FAR if new.source and not self.successors.is_fresh(new.function) else _NEAR

    def _follow_far(self, calls: dict[Account, list[Check]]) -> None:
        """New calls may lead into files that the change did not touch."""
        unknown = {
            account: found
            for account, listed in calls.items()
            if (found := [call for call in listed if not self.after.resolve(call.name, call.function)])
        }
        self.families.library.prepare(dict.fromkeys(found[0].function.file for found in unknown.values()))
        for account, found in unknown.items():
            quest = self.families.quest(self._missing(account))
            if seen := self.after.expand(found[0].function, found, lambda *_: True, quest, far=True):
                account.news += seen
                self._match_within(account)

    def _adopt_folded(self) -> None:
        """A function with no caller left may have been folded into another, which then holds much of it."""
        seen = {
            check.function for account in self.accounts.values() for check in account.olds if check.source
        }
        for old in self.successors.gone:
            account = self.accounts[old]
            if old in seen or not self._missing(account):
                continue
            heirs = [heir for heir in self.successors.shortlist(old) if self._has_gained(heir, old)]
            # The others are tried only if they hold nearly as many of its names as the best one.
            held = {heir: len(heir.names & old.names) for heir in heirs[:3]}
            trials = [self._try_heir(account, heir) for heir in held if held[heir] >= 0.85 * held[heirs[0]]]
            if best := max(filter(None, trials), key=lambda trial: len(trial[2]), default=None):
                account.new, account.news, found = best
                self._link(found)
                self._gone.discard(old)
                self._match_within(account)

    def _has_gained(self, heir: Function, old: Function) -> bool:
        before = self.successors.predecessor.get(heir)
        settled = before is not None and before.title == heir.title and len(heir.names - before.names) < 5
        return not settled and len(heir.names & old.names) >= 0.35 * len(old.names)

    def _try_heir(self, account: Account, heir: Function) -> _Trial | None:
        old, quest = account.old, self.families.quest(self._missing(account))
        pool = self.families.gains(heir, quest._replace(free=0, most=min(quest.most, old.end - old.start)))
        found = matching.closest(account.lens, account.olds, pool, lambda *_: _RELATED)
        used = {token for check in account.olds for token in check.tokens if is_name(token)}
        beside = heir.file.path == old.file.path or heir in self.successors.predecessor
        if beside and len(used & heir.names) >= max(4, 0.5 * len(used)) and self._took_its_place(old, heir):
            return heir, pool, found
        share = 0.25 if beside and len(old.names & heir.names) >= 0.6 * len(old.names) else 0.4
        enough = len(found) >= max(2, share * len(account.olds)) and any(not check.minor for check in found)
        return (heir, pool, found) if enough else None

    def _took_its_place(self, old: Function, heir: Function) -> bool:
        """Something that named the old function now names this one instead."""
        befores = map(self.successors.predecessor.get, self.successors.containing(heir.name)[:20])
        return any(each and old.name in each.names and heir.name not in each.names for each in befores)

    def _match_elsewhere(self, account: Account) -> None:
        if not (missing := self._missing(account)):
            return
        holders = dict.fromkeys(each for check in missing for each in self._holders(check))
        relatives = {each for each in holders if account.new and self.families.are_related(account.new, each)}

        def is_free(check: Check) -> bool:
            """Several functions may hand the same check to a relative, unless that had it already."""
            claims = self.claims.get(check)
            shareable = check.function in relatives or account.new is None
            own = self.successors.predecessor.get(check.function)
            return not claims or (
                shareable and all(claim.function not in (own, account.old) for claim in claims)
            )

        def floor(old: Check, new: Check) -> float:
            if new.function in relatives:
                return _ANYWHERE if new in self.claims else _RELATED
            is_decorator = old.start < old.function.nodes[0].start_byte
            return math.inf if old.source or (is_decorator and account.new) else _ANYWHERE

        pool = [check for each in holders for check in each.checks if is_free(check)]
        self._link(matching.closest(account.lens, missing, pool, floor))

    def _follow_siblings(self, account: Account) -> None:
        """An operand most likely went where the rest of its condition did, however far that is."""
        for old in self._missing(account):
            found = [self.links[each] for each in old.statement.checks if each in self.links]
            far = [each for each in found if not each.source and each.function is not account.new]
            peers = dict.fromkeys(peer for each in far for peer in each.statement.checks if peer not in found)
            if peers and old.kind == "condition":
                self._link(matching.closest(account.lens, [old], list(peers), lambda *_: _FAR))

    def _holders(self, check: Check) -> list[Function]:
        """The changed functions that hold most of a check's names, its rarest among them."""
        names = {token for token in check.tokens if is_name(token)}
        rarest = min(filter(None, map(self.successors.containing, sorted(names))), key=len, default=[])

        def holds(function: Function) -> bool:
            return function.file.family == check.function.file.family and len(
                names & function.names
            ) >= 0.7 * len(names)

        tops = list(filter(holds, rarest))[:8] if len(rarest) < 40 else []
        return [each for top in tops for each in top.walk(holds) if holds(each)]
