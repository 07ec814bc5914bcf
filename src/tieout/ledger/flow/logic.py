"""Compare conditions by truth table."""

from collections.abc import Collection, Iterable, Iterator
from itertools import combinations

from tieout.ledger.flow.terms import EQUALITIES, FALSE, TRUE, Term, is_constant

MOST_ATOMS = 14


def signed_atoms(condition: Term) -> Iterator[tuple[Term, bool]]:
    """Each atom, and whether it stands without a negation."""
    if condition.kind in ("and", "or"):
        for kid in condition.kids:
            yield from signed_atoms(kid)
    elif condition.kind == "not":
        yield condition.kids[0], False
    elif condition not in (TRUE, FALSE):
        yield condition, True


def atoms(conditions: Iterable[Term]) -> dict[Term, bool]:
    return {atom: sign for condition in conditions for atom, sign in signed_atoms(condition)}


def conjuncts(condition: Term) -> tuple[Term, ...]:
    return condition.kids if condition.kind == "and" else () if condition == TRUE else (condition,)


def _subject(atom: Term) -> Term | None:
    """What an atom compares with a constant. Two such atoms of one subject cannot both hold."""
    is_case = atom.kind == "op" and atom.text in (*EQUALITIES, "matches") and is_constant(atom.kids[1])
    return atom.kids[0] if is_case else None


def implied_cases(clauses: Collection[Term]) -> set[Term]:
    """Where `x == 1` holds, `x != 2` says nothing, so the order of a switch's arms makes no difference."""
    chosen: dict[Term | None, tuple[Term, ...]] = {}
    for clause in clauses:
        options = clause.kids if clause.kind == "or" else (clause,)
        if len(subjects := set(map(_subject, options))) == 1:
            chosen[subjects.pop()] = options
    chosen.pop(None, None)
    denied = ((clause, clause.kids[0]) for clause in clauses if chosen and clause.kind == "not")
    return {clause for clause, atom in denied if atom not in chosen.get(_subject(atom), (atom,))}


class Table:
    """Conditions over a few atoms, each as a number with one bit for every combination of their values."""

    def __init__(self, variables: Collection[Term]) -> None:
        self.always = (1 << (1 << len(variables))) - 1
        self._columns = {atom: self.always // ((1 << (1 << at)) + 1) for at, atom in enumerate(variables)}
        self.possible = self.always
        for a, b in combinations([atom for atom in variables if _subject(atom)], 2):
            if a.kids[0] == b.kids[0]:
                self.possible &= ~(self._columns[a] & self._columns[b])

    def of(self, condition: Term) -> int:
        if condition.kind == "and":
            return self.all_of(condition.kids)
        if condition.kind == "or":
            found = 0
            for kid in condition.kids:
                found |= self.of(kid)
            return found
        if condition.kind == "not":
            return self.always ^ self.of(condition.kids[0])
        return self.always if condition == TRUE else 0 if condition == FALSE else self._columns[condition]

    def all_of(self, conditions: Iterable[Term]) -> int:
        found = self.possible
        for condition in conditions:
            found &= self.of(condition)
        return found


def table_for(conditions: Iterable[Term], given: Iterable[Term]) -> Table | None:
    """A table in which only what agrees with `given` is possible. None if there are too many atoms."""
    variables = atoms(conditions)
    if len(variables) > MOST_ATOMS:
        return None
    subjects, relevant = set(map(_subject, variables)) - {None}, []
    for clause in given:
        own = atoms((clause,))
        is_related = any(atom in variables or _subject(atom) in subjects for atom in own)
        if is_related and len(variables.keys() | own) <= MOST_ATOMS:
            variables |= own
            relevant.append(clause)
    table = Table(variables)
    table.possible = table.all_of(relevant)
    return table
