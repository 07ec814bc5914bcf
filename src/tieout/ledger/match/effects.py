"""Pair each old effect with an equal new one, under the same conditions where there is such a one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from tieout.ledger.flow import logic
from tieout.ledger.flow.model import EXITS, Evaluation, Flow, Item, Path, clauses
from tieout.ledger.flow.terms import Term, truth
from tieout.ledger.match.conditions import Conditions, Mismatch
from tieout.ledger.match.model import Match

_MOST_PAIRS = 400
_MOST_COPIES = 12


class Effects:
    def __init__(self, old: Flow, new: Flow, term: Callable[[Item], Term], conditions: Conditions) -> None:
        self._old, self._new, self._term, self._conditions = old, new, term, conditions
        self.matches: dict[Item, Match] = {}
        self.mismatches: list[tuple[Match, Mismatch]] = []
        """Pairs whose conditions differ."""
        self.copies: list[tuple[Item, Item, Mismatch]] = []
        """A further new copy of an old effect, which runs under other conditions."""
        self.taken: set[Item] = set()
        groups: dict[Hashable, tuple[list[Item], list[Item]]] = defaultdict(lambda: ([], []))
        for item in old.items:
            if item.test is None:
                groups[item.kind, term(item)][0].append(item)
        for item in new.items:
            if group := groups.get((item.kind, item.term)):
                group[1].append(item)
        for olds, news in groups.values():
            self._pair(olds, news)
        self._returned = {
            item.term: item for item in new.items if item.kind == "return" and _ends_in_call(item, new)
        }
        self._tested = {item.term: item for item in new.items if item.kind == "condition"}
        for olds, _ in groups.values():
            self._pair_parts([item for item in olds if item not in self.matches], len(olds))

    def _link(self, old: Item, new: Item | Evaluation, is_merged: bool = False) -> None:
        match = self.matches[old] = Match(old, new, is_merged=is_merged)
        if isinstance(new, Item):
            self.taken.add(new)
        # Where a pure value is computed makes no difference: its uses carry the conditions.
        is_bound = old.kind != "value" or (not old.is_implied and self._does_something(old))
        if is_bound and not is_merged and (mismatch := self._conditions.compare(old.path, new.path)):
            self.mismatches.append((match, mismatch))

    def _does_something(self, value: Item) -> bool:
        return any(self._old.evaluations[at].code.kind in ("call", "checked") for at in value.parts[-3:]) or (
            value.code.text != "let"
            and value.path is not None
            and value.path.encloses
            and (value.term.kind == "literal" or value.is_by_name)
        )

    def _pair(self, olds: list[Item], news: list[Item]) -> None:
        if not news:
            return
        all_olds, conditions = olds, self._conditions
        if olds[0].kind == "value" and not olds[0].term.kids:  # `retries = 0` is not `count = 0`.
            self._pair_by(olds, news, lambda old: old.name, lambda new: new.name)
            return
        if olds[0].is_by_name and len({old.name for old in olds}) == len(olds) > 1:
            olds, news = self._pair_by(olds, news, lambda old: old.name, lambda new: new.name)
        if len(olds) > 1 or len(news) > 1:
            olds, news = self._pair_by(
                olds,
                news,
                lambda old: (conditions.key(old.path), _innermost(old.path, conditions.clause)),
                lambda new: (conditions.key(new.path), _innermost(new.path, lambda link: link.clause)),
                is_exact=True,
            )
        if self._run_alike(olds, news):
            for at, old in enumerate(olds):
                self._link(old, news[min(at, len(news) - 1)], is_merged=True)
            self.taken.update(news)
            return
        if len(olds) * len(news) > _MOST_PAIRS:
            olds, news = self._pair_by(
                olds,
                news,
                lambda old: _innermost(old.path, conditions.clause),
                lambda new: _innermost(new.path, lambda link: link.clause),
            )
        news = self._pair_nearest(olds, news)
        if all_olds[0].kind in ("call", "write") and len(all_olds) <= _MOST_COPIES:
            for new in news[:_MOST_COPIES]:
                found = [(old, conditions.compare(old.path, new.path)) for old in all_olds]
                if all(mismatch and mismatch.lost for _, mismatch in found) and (first := found[0][1]):
                    self.copies.append((found[0][0], new, first))

    def _run_alike(self, olds: list[Item], news: list[Item]) -> bool:
        if not (olds and news and 2 < len(olds) + len(news) <= _MOST_COPIES) or olds[0].kind == "value":
            return False
        before, after = ([item.path for item in side] for side in (olds, news))
        return self._conditions.are_alike(before, after, once=olds[0].kind in EXITS)

    def _pair_by(
        self,
        olds: list[Item],
        news: list[Item],
        old_key: Callable[[Item], Hashable],
        new_key: Callable[[Item], Hashable],
        is_exact: bool = False,
    ) -> tuple[list[Item], list[Item]]:
        waiting, rest = defaultdict(list), []
        for new in reversed(news):
            waiting[new_key(new)].append(new)
        for old in olds:
            same = waiting.get(old_key(old))
            if same and not (
                is_exact and len(olds) <= _MOST_COPIES and self._conditions.compare(old.path, same[-1].path)
            ):
                self._link(old, same.pop())
            else:
                rest.append(old)
        return rest, [new for new in news if new not in self.taken]

    def _pair_nearest(self, olds: list[Item], news: list[Item]) -> list[Item]:
        """Two `return false` under unrelated conditions are not the same effect."""
        pairs: Iterable[tuple[Item, Item]] = ((old, new) for old in olds for new in news)
        if len(olds) * len(news) > _MOST_PAIRS:
            pairs = zip(olds, news, strict=False)
        scored = []
        for old, new in pairs:
            mismatch = self._conditions.compare(old.path, new.path)
            before = _around(old.path, self._conditions.clause)
            after = _around(new.path, lambda link: link.clause)
            shared = len(before & after) / len(before | after) if before or after else 1
            if mismatch is None or shared or len(olds) == len(news) or not _is_commonplace(old):
                distance = len(mismatch.lost) + len(mismatch.gained) if mismatch else -1
                scored.append((mismatch is not None, -shared, distance, old.index, new.index, old, new))
        for *_, old, new in sorted(scored, key=lambda each: each[:5]):
            if old not in self.matches and new not in self.taken:
                self._link(old, new)
        return [new for new in news if new not in self.taken]

    def _pair_parts(self, olds: Sequence[Item], count: int) -> None:
        """A call or a value may now be part of a larger expression, as when a local is inlined."""
        for old in olds:
            term = self._term(old)
            if old.kind == "error check" and (returned := self._returned.get(term.kids[0])):
                self._link(old, returned)  # `return save()` passes the error on too.
            found = self._new.evaluated.get(term, ()) if old.kind in ("value", "call") else ()
            is_shared = old.kind == "value" and not old.is_by_name
            if found and (is_shared or len(found) >= count) and not self._is_reassigned(old):
                same = (
                    each for each in found[:_MOST_COPIES] if not self._conditions.compare(old.path, each.path)
                )
                self._link(old, next(same, found[0]))

            elif old.kind == "value" and term == self._conditions.renamed(old.term):
                # A condition that had a name may now be tested in place, where its uses account for it.
                tests = [self._tested.get(atom) for atom in logic.atoms((truth(term),))]
                if tests and all(tests) and tests[0] and term.kids:
                    self._link(old, tests[0], is_merged=True)

    def _is_reassigned(self, old: Item) -> bool:
        """After `limit = 5` becomes `limit = 6`, a 5 elsewhere is no counterpart."""
        return not old.term.kids and any(new not in self.taken for new in self._assignments.get(old.name, ()))

    @cached_property
    def _assignments(self) -> dict[str, list[Item]]:
        found = defaultdict(list)
        for item in self._new.items:
            if item.kind == "value" and not item.is_implied:
                found[item.name].append(item)
        return found


def _ends_in_call(item: Item, flow: Flow) -> bool:
    return bool(item.parts) and flow.evaluations[item.parts[-1]].code.kind == "call"


def _enclosing(path: Path | None) -> Iterator[Path]:
    return (link for link in islice(clauses(path), _MOST_COPIES) if link.encloses)


def _innermost(path: Path | None, clause: Callable[[Path], Term]) -> Term | None:
    return clause(path) if path and path.encloses else None


def _around(path: Path | None, clause: Callable[[Path], Term]) -> set[Term]:
    return set(logic.atoms(map(clause, _enclosing(path))))


def _is_commonplace(item: Item) -> bool:
    return item.kind in EXITS and item.term.size <= 3
