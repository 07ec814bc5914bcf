"""The named features of an open item and its change. `decide` weighs them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property

from tieout.change.intent import Intent
from tieout.change.inventory import Inventory
from tieout.ledger.account import Account
from tieout.ledger.causes import Cause
from tieout.ledger.survivors import Survival, Survivors
from tieout.syntax.words import names_in, words

Features = dict[str, float]
_PLACEHOLDER = re.compile(
    rb"(?i)\b(rest|other|remaining|existing|previous|original)\b.{0,50}\b(unchanged|the same|as before|as (it|they) w\w+|omitted)\b"
    rb"|\.\.\. ?\(?(rest|other|remaining|existing|previous|same)\b|\b(existing|rest of( the)?) (code|file|implementation)\b.{0,12}\.\.\."
)


class Context:
    """What is known of the whole change."""

    def __init__(
        self, inventory: Inventory, intent: Intent, accounts: Sequence[Account], causes: Sequence[Cause]
    ) -> None:
        self._inventory, self._survivors = inventory, Survivors(inventory)
        self._said = words(names_in(" ".join(intent.messages).encode(errors="replace")))
        self._is_for_behaviour, self._is_for_removal = intent.is_for_behaviour, intent.is_for_removal
        self._causes = len(causes)
        self._causes_in = Counter(cause.origin.holder for cause in causes)
        self._causes_in_file = Counter(cause.origin.before.file for cause in causes)
        self._held: dict[Hashable, list[Account]] = defaultdict(list)
        self._position: dict[Account, int] = {}
        for account in accounts:
            self._position[account] = len(self._held[account.holder])
            self._held[account.holder].append(account)
        self._closed = Counter(account.holder for account in accounts if not account.is_open)
        self._moved = Counter(account.holder for account in accounts if account.status == "moved")
        self._moved_share = self._moved.total() / (
            len(accounts) - sum(a.status == "kept" for a in accounts) or 1
        )
        self._survivals: dict[Account, Survival] = {}
        self._losses = Counter(name for cause in causes for name in self.survival(cause.origin).names)

    def survival(self, account: Account) -> Survival:
        if account not in self._survivals:
            self._survivals[account] = self._survivors.of(account)
        return self._survivals[account]

    def is_out_of_sight(self, account: Account) -> bool:
        """The diff does not show the loss beside what is left: the code around it moved."""
        return "copied" in account.signs or (
            2 * self._moved[account.holder] > self._closed[account.holder] // 2 > -1
            and self._moved[account.holder] > 0
        )

    @cached_property
    def _tested(self) -> set[bytes]:
        """The names on the lines that the change added to tests, or took from them."""
        old, new = self._inventory.old.test_data, self._inventory.new.test_data
        found = set()
        for path in old.keys() | new.keys():
            before, after = (set(side.get(path, b"").split(b"\n")) for side in (old, new))
            found.update(names_in(b"\n".join(before ^ after)))
        return found

    def of(self, account: Account, cause: Cause) -> Features:
        signs, survival = account.signs, self.survival(account)
        old, new = self._inventory.old, self._inventory.new
        names = survival.names
        own = words(names)
        held, at = self._held[account.holder], self._position[account]
        inside = sum(each.holder == account.holder for each in cause.accounts[:200])
        rare = sorted(names, key=lambda name: (old.mentions[name], name))[:2]
        added = self._survivors.added(account.before.file.path)
        found = dict.fromkeys(signs, 1.0)
        found |= {
            "likeness": account.likeness,
            "resembles": survival.resembles,
            "scattered": survival.scattered,
            "fell": sum(new.mentions[name] < old.mentions[name] for name in names) / len(names)
            if names
            else 0,
            "rare fell": any(new.mentions[name] < old.mentions[name] for name in rare),
            "extinct": any(not new.mentions[name] for name in names),
            "extinct widely": any(not new.mentions[name] and old.mentions[name] > 2 for name in names),
            "undefined": any(
                name.decode() in old.by_name and name.decode() not in new.by_name for name in names
            ),
            "systematic": math.log(min((self._losses[name] or 1 for name in rare), default=1)),
            "repeats": math.log(cause.repeats),
            "size": math.log(len(cause.accounts)),
            "names": math.log(1 + len(names)),
            "closed share": (self._closed[account.holder] + 1) / (len(held) - inside + 2),
            "closed count": math.log(1 + self._closed[account.holder]),
            "neighbours": sum(not each.is_open for each in held[max(0, at - 2) : at + 3]) / 4,
            "causes here": math.log(self._causes_in[account.holder] or 1),
            "causes in file": math.log(self._causes_in_file[account.before.file] or 1),
            "causes": math.log(self._causes),
            "out of sight": self.is_out_of_sight(account),
            "moved share": self._moved_share,
            "for behaviour": self._is_for_behaviour,
            "for removal": self._is_for_removal,
            "said": len(own & self._said) / len(own) if own else 0,
            "function said": bool(words((account.before.function.rpartition(".")[2],)) & self._said),
            "tested": any(name in self._tested for name in rare),
            "function tested": account.before.function.rpartition(".")[2].encode() in self._tested,
            "placeholder": bool(
                added and account.status != "changed" and any(map(_PLACEHOLDER.search, added.comments))
            ),
        }
        return {name: float(value) for name, value in found.items() if value}
