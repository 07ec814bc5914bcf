"""How the arguments of a call differ from those of its counterpart."""

from collections.abc import Iterator

from msgspec.structs import replace

from tieout.ledger.account import Account
from tieout.ledger.differences import Difference
from tieout.ledger.pair import Pairing
from tieout.old_syntax.language import types
from tieout.old_syntax.model import Argument, Check
from tieout.old_syntax.tokens import Tokens, is_constant, is_literal, words, words_of

_COSMETIC = words_of(
    "init repr help description label title message msg doc hint suggestion style color colour class width "
    "height padding margin icon text placeholder summary example detail indent"
)
_FOR_TYPE_CHECKERS = types("TypeVar ParamSpec NewType TypeVarTuple")


class Arguments:
    def __init__(self, pairing: Pairing, account: Account, old: Check, new: Check) -> None:
        self.pairing, self.lens, self.old, self.new = pairing, account.lens, old, new

    def compare(self) -> Iterator[tuple[Check, Check | None, Difference | None]]:
        """Each keyword or literal argument of the old call, with its counterpart and how that differs."""
        old, new = self.old, self.new
        plain_old = [each for each in old.arguments if not each.name]
        plain_new = [each for each in new.arguments if not each.name]
        named = {
            name: each
            for each in new.arguments
            if each.name
            for name in (*self.lens.back(new, (each.name,)), each.name)
        }
        lost = sum(each.name not in named for each in old.arguments if each.name)
        same_callee = old.name == self.lens.back(new, new.left)[-1] and old.name not in _FOR_TYPE_CHECKERS
        for argument in old.arguments:
            if argument.name == "*" or not (argument.name or _is_setting(argument.value)):
                continue
            check = _as_check(old, argument)
            index = plain_old.index(argument) if not argument.name else -1
            now = named.get(argument.name) or (
                plain_new[index] if index >= 0 and len(plain_new) == len(plain_old) else None
            )
            if now:
                yield check, _as_check(new, now), self._value(argument, now) if same_callee else None
            elif same_callee and self._is_missing(argument, len(plain_new) - len(plain_old)):
                yield check, None, Difference("", _argument_weight(argument) * (1 if lost < 3 else 0.5))
            else:
                yield check, new, None

    def _value(self, was: Argument, now: Argument) -> Difference | None:
        before, after = (
            self.lens.value(self.old, was.value, True),
            self.lens.value(self.new, now.value, False),
        )
        if before != after and _is_setting(before) and _is_setting(after):
            return Difference(
                "the value differs", 0.6 if was.name or before[0] in ("true", "false") else 0.45
            )
        return None

    def _is_missing(self, argument: Argument, more_positional: int) -> bool:
        new = self.new
        given = self.lens.back(new, tuple(token for each in new.arguments for token in each.value))
        if any(each.name == "*" for each in new.arguments) or (argument.name and more_positional > 0):
            return False
        if not argument.name and (more_positional >= 0 or any(each.name for each in new.arguments)):
            return False
        had = {each.name for each in self.old.arguments}
        if argument.value and any(
            self.lens.back(new, each.value) == argument.value and each.name not in had
            for each in new.arguments
        ):
            return False
        if argument.name in given or argument.value in (("null",), ()):
            return False
        # A callee that changed its parameters, or its options, has no use for the old argument.
        for callee in self.pairing.after.resolve(new.name, new.function):
            was = self.pairing.successors.predecessor.get(callee)
            if callee in self.pairing.successors.untouched.values():
                continue
            if was is None or was.header != callee.header or argument.name not in callee.names:
                return False
        if argument.name and self._is_passed_by_helper(argument.name):
            return False
        inventory = self.pairing.inventory
        return not (
            argument.name
            and inventory.old.count(argument.name) > 2
            and not inventory.new.count(argument.name)
        )

    def _is_passed_by_helper(self, name: str) -> bool:
        """A new helper may set it on the object that is called."""
        calls = (check for check in self.new.function.checks if check.kind == "call")
        helpers = (each for call in calls for each in self.pairing.after.resolve(call.name, call.function))
        fresh = (each for each in helpers if name in each.names and self.pairing.successors.is_fresh(each))
        inner = (call for helper in fresh for call in helper.checks)
        given = (call for call in inner if any(each.name == name for each in call.arguments))
        before = (
            [each.name for old in self.pairing.claims.get(call, ()) for each in old.arguments]
            for call in given
        )
        return any(name not in names for names in before)


def _argument_weight(argument: Argument) -> float:
    if not _COSMETIC.isdisjoint(words((argument.name or "value",))):
        return 0.2
    return 0.75 if is_constant(argument.value) and argument.value[0][0] != '"' else 0.5


def _is_setting(value: Tokens) -> bool:
    return is_literal(value) and not any(token[0] == '"' or token == "null" for token in value)


def _as_check(call: Check, argument: Argument) -> Check:
    left = (call.name, argument.name) if argument.name else (call.name,)
    return replace(
        call, kind="argument", start=argument.start, end=argument.end, left=left, right=argument.value,
        minor=False, source=None, arguments=(), error=None,
    )  # fmt: skip
