"""Follow calls into helpers, and see each helper's checks as the caller does."""

import heapq
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from tieout.ledger.inventory import Side
from tieout.ledger.library import Library
from tieout.old_syntax.model import Argument, Check
from tieout.old_syntax.source import Function
from tieout.old_syntax.tokens import Tokens, words

_DEPTH = 6
_RELATED = 0.2


class Quest(NamedTuple):
    """What a search through helpers is for. It keeps a large change from costing the square of its size."""

    names: Mapping[str, float]
    """Helpers that hold these names are entered first."""
    free: int
    """How many bytes of helpers are entered whatever they hold."""
    most: int


EVERYTHING = Quest({}, 40_000, 40_000)


class Reach:
    """Resolves names on one side of the change. There are no types here, so a name may mean a few things."""

    def __init__(self, side: Side, library: Library) -> None:
        self._side = side
        self._library = library
        self._resolved: dict[tuple[str, Function], list[Function]] = {}

    def resolve(self, name: str, caller: Function) -> list[Function]:
        if (found := self._resolved.get((name, caller))) is None:
            found = self._resolved[name, caller] = self._resolve(name, caller)
        return found

    def _resolve(self, name: str, caller: Function) -> list[Function]:
        holder: Function | None = caller
        while holder:
            if holder.children and (nested := [child for child in holder.children if child.name == name]):
                return nested
            holder = holder.parent
        is_changed = caller.file.path in self._side.files
        listed = self._side.by_name.get(name, ()) if is_changed else caller.file.functions
        family = caller.file.family
        named = [f for f in listed if f.called_as == name and f.file.family == family and f is not caller]
        beside = [each for each in named if each.file is caller.file]
        # A method that calls its own name hands the work to another object, which may be in any file.
        found = named if not beside or (caller.owner and caller.name == name) else beside
        if len(found) > 4:
            found = [f for f in found if (f.owner and f.owner == caller.owner) or f.owner in caller.names]
        return found[:4]

    def is_certain(self, call: Check, helper: Function) -> bool:
        """`items.add(x)` need not mean the `add` that this change happens to define."""
        if len(call.left) == 1:
            return helper.file is call.function.file or not helper.owner or helper.called_as != helper.name
        only = len(self._side.by_name.get(call.name, ())) == 1
        return only and (len(words((call.name,))) > 1 or helper.file is call.function.file)

    def expand(
        self,
        caller: Function,
        calls: Iterable[Check],
        follow: Callable[[Check, Function], bool],
        quest: Quest = EVERYTHING,
        mentioned: Callable[[Function], Iterable[Function]] = lambda _: (),
        far: bool = False,
    ) -> list[Check]:
        """The checks of what `calls` reach, once for each call, with arguments in place of parameters.

        `mentioned` gives what a function names without calling it. With `far`, calls lead into the library.
        """
        pending: list[tuple[float, int, Function, Check | None, tuple[Function, ...]]] = []
        order, queued, found, spent = count(), {caller}, list[Check](), 0

        def push(helper: Function, call: Check | None, path: tuple[Function, ...]) -> None:
            shared = (
                [*(quest.names.keys() & helper.names), *(call.right if call else ())] if quest.names else []
            )
            promise = round(sum(quest.names.get(name, 0) for name in shared), 6)
            promise += _RELATED * (helper.file is caller.file)  # Extracted code mostly stays in its file.
            heapq.heappush(pending, (-promise, next(order), helper, call, path))
            queued.add(helper)

        def enter(function: Function, calls: Iterable[Check], path: tuple[Function, ...]) -> None:
            for call in calls:
                is_far = far and function is caller
                for helper in (
                    self._library.find(call.name, caller.file)
                    if is_far
                    else self.resolve(call.name, call.function)
                ):
                    if helper not in path and follow(call, helper):
                        push(helper, call, path)
            for helper in mentioned(function):
                if helper not in queued:
                    push(helper, None, path)

        enter(caller, calls, (caller,))
        while pending and spent < quest.most:
            promise, _, helper, call, path = heapq.heappop(pending)
            if -promise < _RELATED and spent >= quest.free:
                break
            spent += helper.end - helper.start
            bound = _bind(helper, call) if call else {}
            found += (seen := [instance(check, call, bound) for check in _with_closures(helper)])
            if len(path) < _DEPTH:
                enter(helper, (check for check in seen if check.kind == "call"), (*path, helper))
        return found


def _with_closures(helper: Function) -> list[Check]:
    """A decorator or a factory does its work in a nested function that it never calls itself."""
    if not helper.children:
        return helper.checks
    called = {check.name for check in helper.checks if check.kind == "call"}
    nested = [child for child in helper.children[:12] if child.name not in called]
    return helper.checks + [check for child in nested for check in child.checks]


def instance(check: Check, via: Check | None, bound: dict[str, Tokens]) -> Check:
    if not bound or bound.keys().isdisjoint(check.left + check.right + check.origin):
        return replace(check, source=check, via=via)

    def put(tokens: Tokens) -> Tokens:
        return tuple([each for token in tokens for each in bound.get(token, (token,))])

    arguments = tuple([Argument(name, put(value), start, end) for name, value, start, end in check.arguments])
    left, right, origin = put(check.left), put(check.right), put(check.origin)
    return replace(check, left=left, right=right, origin=origin, arguments=arguments, source=check, via=via)


def _bind(helper: Function, call: Check) -> dict[str, Tokens]:
    positional = [argument.value for argument in call.arguments if not argument.name]
    bound = dict(zip(helper.parameters, positional, strict=False))
    bound |= {each.name: each.value for each in call.arguments if each.name in helper.parameters}
    return {name: value for name, value in bound.items() if 0 < len(value) <= 8 and value != (name,)}
