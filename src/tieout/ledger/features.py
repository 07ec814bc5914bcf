"""The named features of an open item and its change. `decide` weighs them."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from tieout.change.intent import Intent
from tieout.change.inventory import Inventory
from tieout.change.recent import Recent
from tieout.ledger.account import Account, Place
from tieout.ledger.causes import Cause
from tieout.ledger.survivors import Survival, Survivors, lost_names

Features = dict[str, float]
FAULTS = ("refusal defeated", "condition reversed", "refusal edited", "decorator gone", "stub", "lesser copy")
"""The features of faults that are too rare among real losses to be weighed on them alone."""
_RESTATED = 0.6
_DEFEATS = ("unprotected", "swallowed", "enclosed", "unreachable")
_HARMLESS = ("respelt part", "message part", "added part")
_HARMFUL = ("removed part", "replaced part", "constant part", "operator part")
_PLACEHOLDER = re.compile(
    rb"(?i)\b(rest|other|remaining|existing|previous|original)\b.{0,50}"
    rb"\b(unchanged|the same|as before|as (it|they) w\w+|omitted)\b"
    rb"|\.\.\. ?\(?(rest|other|remaining|existing|previous|same)\b"
    rb"|\b(existing|rest of( the)?) (code|file|implementation)\b.{0,12}\.\.\."
)


class Context:
    """What is known of the whole change."""

    def __init__(
        self,
        inventory: Inventory,
        recent: Recent,
        intent: Intent,
        accounts: Sequence[Account],
        causes: Sequence[Cause],
    ) -> None:
        self._old, self._new, self._recent = inventory.old, inventory.new, recent
        self._survivors = Survivors(inventory)
        self._is_for_behaviour = intent.is_for_behaviour
        self._causes = len(causes)
        self._causes_in = Counter(cause.origin.holder for cause in causes)
        self._items = Counter(account.holder for account in accounts)
        self._closed = Counter(account.holder for account in accounts if not account.is_open)
        self._moved = Counter(account.holder for account in accounts if account.status == "moved")
        self._names = cache(lost_names)
        self._losses = Counter(name for cause in causes for name in self._names(cause.origin))
        self._survivals: dict[Place, Survival] = {}
        self._says_unchanged = cache(
            lambda path: any(map(_PLACEHOLDER.search, self._survivors.new_comments(path)))
        )

    def is_out_of_sight(self, account: Account) -> bool:
        """The diff does not show the loss beside what is left: a good part of the code around it moved."""
        return "copied" in account.signs or 4 * self._moved[account.holder] > self._closed[account.holder]

    def has_placeholder(self, account: Account) -> bool:
        """It went, and a new comment in its file says that code is unchanged."""
        return account.status != "changed" and self._says_unchanged(account.before.file.path)

    def others(self, account: Account, cause: Cause) -> tuple[int, int]:
        """How many other items its function has that are closed, and how many in all."""
        return self._closed[account.holder], self._items[account.holder] - cause.sizes[account.holder]

    def _survival(self, account: Account, cause: Cause) -> Survival:
        whole = cause.around(account) if "deleted" not in account.signs or cause.stretch else account.before
        if whole not in self._survivals:
            self._survivals[whole] = self._survivors.of(account, whole)
        return self._survivals[whole]

    def of(self, account: Account, cause: Cause) -> Features:
        # What a copy lacks still stands in the original, so its wording says nothing.
        wording = {} if "copied" in account.signs else self._wording(account, cause)
        found = self._sort(account) | wording | self._setting(account, cause)
        return {name: float(value) for name, value in (found | self._faults(account)).items() if value}

    def _sort(self, account: Account) -> Features:
        signs, is_gone = account.signs, account.is_gone
        is_cut_out = is_gone and "deleted" not in signs
        is_check = "check call" in signs or (account.kind == "error check" and "dropped" in signs)
        return {
            "gone": is_gone,
            "condition": ("condition" in signs and "logging" not in signs) or "check call" in signs,
            "guard gone": is_cut_out and "guard" in signs and account.restated < _RESTATED,
            "refusal gone": is_cut_out and (is_check or ("refuses" in signs and "unwrapped" not in signs)),
            "argument": account.kind in ("argument", "parameter") and "decorator" not in signs,
            "part removed": "removed part" in signs,
            "function deleted": "deleted" in signs,
            "replaced": is_gone and "replaced" in signs,
        }

    def _wording(self, account: Account, cause: Cause) -> Features:
        survival, names, rarest = self._survival(account, cause), self._names(account), self._rarest(account)
        before, after = self._old.mentions, self._new.mentions
        is_harmless = not account.signs.isdisjoint(_HARMLESS) and account.signs.isdisjoint(_HARMFUL)
        is_telling = "logging" not in account.signs and account.restated < _RESTATED and not is_harmless
        return {
            "names lost only here": is_telling and survival.lost_here,
            "rare name lost": any(after[name] < before[name] for name in rarest),
            "definition gone": any(map(self._is_undefined, names)),
            "words missing": survival.missing,
            "strings kept": account.is_gone and survival.has_kept_strings,
            "text left": self._survivors.is_text_left(account),
        }

    def _is_undefined(self, name: bytes) -> bool:
        text = name.decode(errors="replace")
        return text in self._old.by_name and text not in self._new.by_name

    def _rarest(self, account: Account) -> list[bytes]:
        return sorted(self._names(account), key=lambda name: (self._old.mentions[name], name))[:2]

    def _setting(self, account: Account, cause: Cause) -> Features:
        (closed, others), span = self.others(account, cause), account.before.span
        recent = self._recent.lines.get(span.path, {})
        return {
            "closed share": (closed + 1) / (others + 2),
            "name lost often": math.log(
                min((self._losses[name] or 1 for name in self._rarest(account)), default=1)
            ),
            "repeats": math.log(cause.repeats),
            "causes": math.log(self._causes),
            "recent": any(line in recent for line in range(span.line, span.end_line + 1)),
            "for behaviour": self._is_for_behaviour,
            "with tests": bool(self._new.test_data),
        }

    def _faults(self, account: Account) -> Features:
        """In a function that was rewritten, most of these say only that it was."""
        signs, causes = account.signs, self._causes_in[account.holder]
        is_refusal = "refuses" in signs and "inherited part" not in signs
        is_one_edit = "one difference" in signs and signs.isdisjoint(_HARMLESS)
        is_cut_out = account.is_gone and "deleted" not in signs
        return {
            "refusal defeated": causes <= 2
            and (is_refusal or "error answer" in signs)
            and not signs.isdisjoint(_DEFEATS),
            "condition reversed": causes <= 2 and "reversed" in signs and signs.isdisjoint(_HARMLESS),
            "refusal edited": causes <= 2 and is_refusal and is_one_edit,
            "decorator gone": causes <= 1
            and is_cut_out
            and "decorator" in signs
            and account.restated < _RESTATED,
            "stub": "emptied" in signs or self.has_placeholder(account),
            "lesser copy": "copied" in signs,
        }
