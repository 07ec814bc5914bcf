"""Account for every item of an old flow in a new one."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

from tieout.ledger.flow import logic
from tieout.ledger.flow.model import EXITS, SURROUNDINGS, Flow, Item, Path, clauses
from tieout.ledger.flow.terms import Term, negate, plain
from tieout.ledger.match.conditions import Conditions, Mismatch
from tieout.ledger.match.differences import differences
from tieout.ledger.match.effects import Effects
from tieout.ledger.match.handlers import swallowing
from tieout.ledger.match.likeness import Likeness
from tieout.ledger.match.model import Difference, Match
from tieout.ledger.match.renames import Renames, Renaming

_ROUNDS = 4
_MOST_DIFFERENCES = 40


class Comparison:
    def __init__(self, old: Flow, new: Flow, renames: Renames) -> None:
        self.old, self.new = old, new
        self.renamed = Renaming(old, new, renames)
        self._likeness = Likeness(self.renamed.of)
        for _ in range(_ROUNDS):
            if not self._learn_renames():
                break
        self._conditions = Conditions(old, new, self.renamed)
        effects = Effects(old, new, self.renamed.of, self._conditions)
        self.matches = {item: effects.matches.get(item) or Match(item, fault="dropped") for item in old.items}
        self._taken = effects.taken
        self._tests: dict[Term, list[Item]] = defaultdict(list)
        for item in new.items:
            if item.test:
                self._tests[item.term].append(item)
        self._match_tests()
        self._find_likenesses()
        for match, mismatch in effects.mismatches:
            self._judge(match, mismatch)
        for match, mismatch in effects.mismatches:
            self._judge_place(match, mismatch)
        for item, copy, mismatch in effects.copies:
            self._judge_copy(item, copy, mismatch)
        self._check_order()
        self._drop_implied()

    def _learn_renames(self) -> bool:
        present = {item.term for item in self.new.items}
        terms = {item: self.renamed.of(item) for item in self.old.items}
        olds = [item for item, term in terms.items() if term not in present]
        known = set(terms.values())
        news = [item for item in self.new.items if item.term not in known] if olds else []
        once = {item.term: item.index for item in self.new.items}
        gaps = self._gaps((item, once.get(term)) for item, term in terms.items())
        has_learnt = False
        for old, new in sorted(self._likeness.pair(olds, news, gaps).items(), key=lambda each: each[0].index):
            found = self._differences(old, new)
            if old.kind == new.kind == "value":
                found = (*found, Difference(old.term, new.term))
            for a, b in found:
                has_learnt |= bool(a and b and self.renamed(a) != b and self.renamed.learn(a, b))
        return has_learnt

    def _differences(self, old: Item, new: Item) -> tuple[Difference, ...]:
        def renamed(term: Term) -> Term:
            return self.renamed.of(old) if term is old.term else self.renamed(term)

        found = differences(old.term, new.term, renamed, self.renamed.is_variable)
        return tuple(dict.fromkeys(each for each, _ in zip(found, range(_MOST_DIFFERENCES), strict=False)))

    def _gaps(self, places: Iterable[tuple[Item, int | None]]) -> dict[Item, tuple[int, int]]:
        """For each item with no place in the new flow, the places of the items around it."""
        found, waiting, last = dict[Item, tuple[int, int]](), list[Item](), -1
        for item, place in places:
            if place is None:
                waiting.append(item)
            else:
                found |= dict.fromkeys(waiting, (last, place))
                waiting, last = [], place
        return found | dict.fromkeys(waiting, (last, len(self.new.items)))

    def _match_tests(self) -> None:
        """An atom is there if the new code tests it, and not only somewhere else for another purpose."""
        groups: dict[Term, list[Item]] = defaultdict(list)
        for item in self.old.items:
            if item.test:
                term = self.renamed(item.term)
                groups[term.kids[0] if term.kind == "not" else term].append(item)
        for term, olds in groups.items():
            news = self._tests.get(term, [])
            values = self.new.evaluated.get(term) or self.new.evaluated.get(negate(term), [])
            live = [old for old in olds if self._governs_something(old)] if len(news) < len(olds) else olds
            for at, old in enumerate(live or olds[: len(news)]):
                if news or (values and term.kids and old.kind == "condition" and not self._has_effects(old)):
                    new = news[min(at, len(news) - 1)] if news else values[0]
                    self.matches[old] = Match(old, new, is_merged=at >= len(news) > 0)
            self._taken.update(news)

    def _governed(self, item: Item) -> Iterator[Item]:
        governed = item.test.governed[:_MOST_DIFFERENCES] if item.test else ()
        return (each for at in governed if not (each := self.old.items[at]).test)

    def _has_effects(self, item: Item) -> bool:
        return any(each.kind != "value" for each in self._governed(item))

    def _governs_something(self, item: Item) -> bool:
        governed = [each for each in self._governed(item) if each.kind != "jump"]
        return not governed or any(self.matches[each].new for each in governed)

    def _find_likenesses(self) -> None:
        olds = [
            item
            for item, match in self.matches.items()
            if match.new is None and not (item.kind == "jump" and item.is_implied)
        ]
        news = [item for item in self.new.items if item not in self._taken] if olds else []
        places = (
            (item, m.new.index if isinstance(m.new, Item) else None) for item, m in self.matches.items()
        )
        gaps = self._gaps(places)
        for old, new in self._likeness.pair(olds, news, gaps).items():
            self.matches[old] = Match(old, new, "altered", self._differences(old, new))
            self._taken.add(new)
        for old in (each for each in olds if each.test and self.matches[each].new is None):
            term = self.renamed(old.term)
            # `a?.b` is the likeness of a test of `a`.
            uses = self.new.evaluated.get(optional := plain("op", "?", (term,)))
            if uses and not self.old.holds(optional):
                self.matches[old] = Match(old, uses[0], "altered", (Difference(old.term, optional),))
        spare = [new.index for new in news if new not in self._taken and not new.is_implied]
        fresh = (
            self._likeness.vocabulary(news) if any(self.matches[old].new is None for old in olds) else None
        )
        for old in olds:
            if (
                fresh
                and self.matches[old].new is None
                and (own := {w for w in self._likeness.words(old) if w[1:] or w.isdigit()})
            ):
                self.matches[old].restated = len(own & fresh) / len(own)
            low, high = gaps[old]
            self.matches[old].is_replaced = bisect_right(spare, low) < bisect_left(spare, high)

    def _judge(self, match: Match, mismatch: Mismatch) -> None:
        """Charge a difference of conditions to the test where it starts, and open the effect if it must be.

        An effect below an early exit still runs when that exit goes or changes, so only the exit is open.
        """
        item, (lost, gained) = match.item, mismatch
        signs = logic.atoms(link.clause for link in gained)
        cause = None
        if any(link.clause.kind == "finally" for link in gained):  # It now runs however the code ends.
            match.fault, match.cause = "narrowed", Term("finally")
            return
        for clause, link in lost:
            blamed = self._blame(clause, link, signs, match)
            if link.encloses and link.clause.kind != "trying":
                cause = cause or blamed or link
        if cause:
            match.fault, match.cause = "widened", cause
            return
        before = logic.atoms(clause for clause, _ in lost)
        is_exit_open = any(not link.encloses for _, link in lost)
        # A new condition says more than a lock, a loop or a handler inside it.
        for link in sorted(gained, key=lambda link: link.clause.kind in SURROUNDINGS):
            if link.clause.kind == "trying" and not any(clause.kind == "trying" for clause, _ in lost):
                if item.kind == "raise" and (handler := swallowing(self.new, gained, item)):
                    match.fault, match.cause, match.witness = "swallowed", link.clause, handler
                    return
                match.fault = "narrowed"
            elif link.clause.kind != "trying" and (
                not is_exit_open or (link.encloses and not self._is_explained(link, before))
            ):
                match.fault = "narrowed"
            else:
                continue
            match.cause, match.witness = link.clause, next(iter(link.items), None)
            if link.encloses:
                match.cause = self._lost_alternative(item, link) or match.cause
                break

    def _lost_alternative(self, item: Item, gained: Path) -> Item | None:
        """`if a or b` became `if a`. What it governs runs less often, and the cause is `b`."""
        for link in islice(clauses(item.path), _MOST_DIFFERENCES):
            matches = [self.matches[each] for each in link.items] if link.encloses else []
            if any(each.new in gained.items for each in matches if isinstance(each.new, Item)):
                return next((each.item for each in matches if each.fault in ("dropped", "altered")), None)
        return None

    def _judge_place(self, match: Match, mismatch: Mismatch) -> None:
        """An exit now comes before a guard that it followed, and that guard is as it was."""
        passed = [link for _, link in mismatch.lost if self._is_tested(link)]
        if passed and not match.fault and match.item.kind in EXITS:
            match.fault, match.cause = "reordered", passed[0]

    def _is_explained(self, link: Path, before: dict[Term, bool]) -> bool:
        return all(each.term in before or each in self._taken for each in link.items) and bool(link.items)

    def _is_tested(self, link: Path) -> bool:
        own = (each for test in link.items for each in (test, *self._governed(test)))
        return bool(link.items) and all(self.matches[each].fault in ("", "reordered") for each in own)

    def _blame(self, clause: Term, link: Path, signs: dict[Term, bool], effect: Match) -> Item | None:
        """Open the tests behind a clause that an effect no longer has, and give the first of them."""
        already = next((each for each in link.items if self.matches[each].fault), None)
        if already and self.matches[already].fault != "unprotected":
            return already
        before = logic.atoms((clause,))
        own = {each: next(iter(logic.atoms((self._atom(each, link),))), None) for each in link.items}
        absent = [each for each, atom in own.items() if atom not in signs]
        flipped = [
            each
            for each, atom in own.items()
            if atom in signs and atom in before and signs[atom] != before[atom]
        ]
        is_exit = effect.item.kind == "raise" or (effect.item.kind in EXITS and effect.item.term.size <= 3)
        if absent and not link.encloses and is_exit:
            return None  # Two guards changed places.
        if absent and effect.item.kind == "raise" and self._has_more_operands(effect, link):
            return None  # The guard gained an alternative, and refuses more.
        if not absent and not flipped and not link.encloses and not signs.keys() <= before.keys():
            return None  # The guard gained an operand, which its own exit shows.
        for each in absent or flipped or list(own):
            match = self.matches[each]
            if not match.fault:
                match.fault = "unprotected" if absent else "reversed"
                match.is_turned_round = link.encloses and is_exit and self._is_turned_round(link, signs)
                match.witness = effect.new if isinstance(effect.new, Item) else None
        return next(iter(absent or flipped or own), None)

    def _has_more_operands(self, effect: Match, link: Path) -> bool:
        around = effect.new.path if isinstance(effect.new, Item) else None
        operands = set(around.items) if around and around.encloses else set()
        test = link.items[0].test
        return test is not None and {self.matches[each].new for each in test.items} < operands

    def _is_turned_round(self, link: Path, signs: dict[Term, bool]) -> bool:
        """`if a: return` and then `work` became `if not a: work; return`. The work runs when it did."""
        test = link.items[0].test
        if not test or test.exit in ("", "raise") or test.governed.stop >= len(self.old.items):
            return False
        work = self.matches[self.old.items[test.governed.stop]].new
        around = clauses(work.path) if isinstance(work, Item) else ()
        return signs.items() <= logic.atoms(each.clause for each in around if each.encloses).items()

    def _atom(self, item: Item, link: Path) -> Term:
        return self.renamed(item.term) if item.kind == "condition" else self._conditions.clause(link)

    def _judge_copy(self, old: Item, copy: Item, mismatch: Mismatch) -> None:
        """A new branch repeats what a guard protects, without the guard."""
        signs = logic.atoms(link.clause for link in mismatch.gained)
        for clause, link in mismatch.lost:
            if not link.encloses and signs.keys().isdisjoint(logic.atoms((clause,))):
                for match in (
                    self.matches[each] for each in link.items if each.test and each.test.exit == "raise"
                ):
                    if not match.fault:
                        match.fault, match.witness = "unprotected", copy

    def _check_order(self) -> None:
        """Statements of one block that touch the same object must keep their order, as must parameters."""
        blocks: dict[tuple[Path | None, str], list[tuple[Match, Item]]] = defaultdict(list)
        for item, match in self.matches.items():
            if not isinstance(match.new, Item) or match.fault or match.is_merged or item.is_implied:
                continue
            if item.kind == "decorator" or (item.kind == "parameter" and item.name):
                blocks[item.path, item.kind].append((match, match.new))
            elif item.kind in ("call", "write", "error check"):
                blocks[item.path, ""].append((match, match.new))
        for (_, is_ordered), listed in blocks.items():
            for (first, was_first), (second, was_second) in pairwise(listed):
                if was_first.index > was_second.index and (is_ordered or _interact(first.item, second.item)):
                    first.fault, first.witness = "reordered", was_second

    def _drop_implied(self) -> None:
        """An item that others account for is listed only if it is the one sign of a difference."""
        others = any(match.fault for item, match in self.matches.items() if not item.is_implied)
        spare = {
            self._conditions.key(item.path)
            for item in self.new.items
            if item.kind in EXITS and item not in self._taken and not item.is_implied
        }
        for item in [item for item in self.matches if item.is_implied]:
            is_replaced = item.kind != "jump" or (
                self.matches[item].new is None and self._conditions.key(item.path) in spare
            )
            if not (self.matches[item].fault and is_replaced and (item.kind == "jump" or not others)):
                del self.matches[item]


def _interact(first: Item, second: Item) -> bool:
    if first.kind == second.kind == "write":
        (a, x), (b, y) = first.term.kids, second.term.kids
        return a == b or a in y.walk() or b in x.walk()
    if first.kind == second.kind == "call" and first.unit.file.language.calls_interact:
        return True
    return not _objects(first).isdisjoint(_objects(second))


def _objects(item: Item) -> set[Term]:
    return {term for term in item.term.walk() if term.kind in ("name", "element")}
