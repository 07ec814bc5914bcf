"""Where a lost test or assertion may live on: in another test, a helper, or a table of cases."""

import re

from tieout.ledger.weakening.assertions import Assertion, assertions, likeness, without
from tieout.ledger.weakening.suite import Suite
from tieout.old_syntax.source import Function
from tieout.old_syntax.tokens import is_literal, is_name, words

_MOST = 150
_VALUE = re.compile(r'["\d]|(true|false|null)$')


class Heirs:
    def __init__(self, suite: Suite) -> None:
        self.suite, self.successors = suite, suite.successors
        self._gains: dict[Function, list[Assertion]] = {}
        self._vocabularies: dict[Function, frozenset[str]] = {}

    def gained(self, new: Function) -> list[Assertion]:
        """The assertions of a new function that its predecessor lacked."""
        if new not in self._gains:
            old = self.successors.predecessor.get(new)
            self._gains[new] = without(list(assertions(new)), list(assertions(old)) if old else [])
        return self._gains[new]

    def hold_assertion(self, lost: Assertion, old: Function, new: Function) -> bool:
        return self._absorbs(new, lost) or any(
            self._absorbs(holder, lost) for holder in self._candidates(old, [lost])[:20]
        )

    def hold_test(self, old: Function) -> bool:
        lost = [each for function in old.walk() for each in assertions(function)]
        literals = (token for token in old.tokens if token[0] == '"' or token[0].isdigit())
        inputs = {token for token in literals if len(token) < 50} - {'"' + old.name}
        for holder in self._candidates(old, lost):
            known = self._vocabulary(holder)
            has_inputs = len(inputs & known) >= 0.7 * len(inputs)
            if has_inputs and len(old.names & (known | holder.names)) >= 0.3 * len(old.names):
                absorbed = sum(self._absorbs(holder, each) for each in lost)
                if 2 * absorbed >= len(lost) or self._gained_rows(holder, inputs):
                    return True
        return False

    def _candidates(self, old: Function, lost: list[Assertion]) -> list[Function]:
        """The changed functions that are like the old test, or that hold the names of what it lost."""
        names = {token for each in lost for token in each.tokens if is_name(token)}
        names |= old.vocabulary & self.suite.inventory.new.defined

        def holds(function: Function) -> bool:
            return 2 * len(names & function.names) >= len(names) and self.successors.may_differ(function)

        postings = sorted(filter(None, map(self.successors.containing, sorted(names))), key=len)
        tops = dict.fromkeys(top for posting in postings[:2] for top in posting[:10])
        named = (each for top in tops for each in top.walk(holds) if holds(each))
        return list(
            filter(self.successors.may_differ, dict.fromkeys([*self.successors.shortlist(old), *named]))
        )[:_MOST]

    def _vocabulary(self, holder: Function) -> frozenset[str]:
        if holder not in self._vocabularies:
            family = self.suite.family(holder)
            self._vocabularies[holder] = frozenset().union(*(each.vocabulary for each in family))
        return self._vocabularies[holder]

    def _absorbs(self, holder: Function, lost: Assertion) -> bool:
        """Its subject is still asserted on there, and its values stand there too, perhaps in a table."""
        raised = (each.expected[:1] for each in self.gained(holder) if each.matcher == "raises")
        if lost.matcher == "is" and lost.expected[-1:] in raised:
            return True  # The type of a stored exception became the type that must be raised.
        known = self._vocabulary(holder)
        if not known.issuperset(token for token in lost.tokens if _VALUE.match(token)):
            return False
        wanted = words(tuple(filter(is_name, lost.tokens)))
        if len(wanted & words(tuple(known))) < 0.7 * len(wanted):
            return False
        helpers = (each for each in self.suite.family(holder) if each not in self.successors.predecessor)
        return any(
            _is_as_strict(each, lost)
            and (function is not holder or likeness(each.tokens, lost.tokens) >= 0.3)
            for function in (holder, *helpers)
            for each in self.gained(function)
        )

    def _gained_rows(self, holder: Function, inputs: set[str]) -> bool:
        """A parametrised test gained rows that hold the old test's values."""
        was = self.successors.predecessor.get(holder)
        rows = (check for each in self.suite.family(holder) for check in each.checks if check.kind == "entry")
        listed = {token for row in rows for token in row.left}
        listed.update(holder.file.tokens(holder.start, holder.nodes[0].start_byte))
        return bool(inputs & listed - (was.vocabulary if was else frozenset()))


def _is_as_strict(new: Assertion, old: Assertion) -> bool:
    return new.strength >= old.strength and (new.expected == old.expected or not is_literal(new.expected))
