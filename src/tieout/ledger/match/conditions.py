"""Do an old effect and an equal new one run under the same conditions? If not, which differ?"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tieout.ledger.flow import logic
from tieout.ledger.flow.model import Flow, Path, clauses
from tieout.ledger.flow.terms import Term, join, truth

_DEEPEST = 300


class Mismatch(NamedTuple):
    lost: tuple[tuple[Term, Path], ...]
    """Old clauses that need not hold any more, in the new code's names."""
    gained: tuple[Path, ...]


class _Summary(NamedTuple):
    """A path in constant space: one number for the clauses that both flows have, and the others."""

    shared: int
    own: tuple[Path, ...]


_EMPTY = _Summary(0, ())


class Conditions:
    def __init__(self, old: Flow, new: Flow, renamed: Callable[[Term], Term]) -> None:
        self.renamed = renamed
        before = {link: self.clause(link) for link in old.paths}
        after = {link: link.clause for link in new.paths}
        shared = set(before.values()) & set(after.values())
        self._summaries: dict[Path | None, _Summary] = {None: _EMPTY}
        for link, clause in (before | after).items():
            total, own = self._summaries[link.parent]
            self._summaries[link] = (
                _Summary(total + hash(clause), own) if clause in shared else _Summary(total, (*own, link))
            )
        self._known: dict[tuple[int, int], Mismatch | None] = {}

    def clause(self, old: Path) -> Term:
        clause = self.renamed(old.clause)
        return clause if clause is old.clause else truth(clause)

    def key(self, path: Path | None) -> int:
        """Equal for paths that differ at most in clauses that only one flow has."""
        return self._summaries[path].shared

    def compare(self, old: Path | None, new: Path | None) -> Mismatch | None:
        before, after = self._summaries[old], self._summaries[new]
        if before.shared == after.shared and not before.own and not after.own:
            return None
        if max(old.depth if old else 0, new.depth if new else 0) <= _DEEPEST:
            key = (id(old), id(new))
            if key not in self._known:
                self._known[key] = self._compare(list(clauses(old)), list(clauses(new)))
        elif before.shared == after.shared:
            key = (id(before.own), id(after.own))
            if key not in self._known:
                self._known[key] = self._compare(before.own[-_DEEPEST // 10 :], after.own[-_DEEPEST // 10 :])
        else:
            return Mismatch((), (new,) if new else ())
        return self._known[key]

    def _compare(self, olds: Sequence[Path], news: Sequence[Path]) -> Mismatch | None:
        before, after = self._old(olds), _without_implied({link.clause: link for link in news})
        lost = {clause: link for clause, link in before.items() if clause not in after}
        gained = {clause: link for clause, link in after.items() if clause not in before}
        common = [clause for clause in before if clause in after]
        table = logic.table_for((*lost, *gained), common) if lost or gained else None
        # Old code that seems impossible to reach tests a value that changed on the way, and proves nothing.
        if table and table.all_of(lost):
            was, now = table.all_of(lost), table.all_of(gained)
            lost = {clause: link for clause, link in lost.items() if now & ~table.of(clause)}
            gained = {clause: link for clause, link in gained.items() if was & ~table.of(clause)}
        return Mismatch(tuple(lost.items()), tuple(gained.values())) if lost or gained else None

    def _old(self, links: Sequence[Path]) -> dict[Term, Path]:
        return _without_implied({each: link for link in links for each in logic.conjuncts(self.clause(link))})

    def are_alike(self, olds: Sequence[Path | None], news: Sequence[Path | None], once: bool) -> bool:
        """Together they run in the same cases, as when two guards become one or a call leaves both branches.

        Unless it can happen only `once`, no two of one side may run together.
        """
        if any(path and path.depth > _DEEPEST for path in (*olds, *news)):
            return False
        before = [list(self._old(list(clauses(path)))) for path in olds]
        after = [list(_without_implied({link.clause: link for link in clauses(path)})) for path in news]
        common = set(before[0]).intersection(*before, *after)
        sides = [
            [join("and", (c for c in each if c not in common)) for each in side] for side in (before, after)
        ]
        table = logic.table_for((*sides[0], *sides[1]), [each for each in before[0] if each in common])
        if table is None:
            return False
        totals = []
        for side in sides:
            total = 0
            for cases in (table.all_of((each,)) for each in side):
                if total & cases and not once:
                    return False
                total |= cases
            totals.append(total)
        return totals[0] == totals[1]


def _without_implied(links: dict[Term, Path]) -> dict[Term, Path]:
    implied = logic.implied_cases(links)
    return {clause: link for clause, link in links.items() if clause not in implied} if implied else links
