"""The hook's shortcut must never hide a claim."""

from itertools import product

from tests.claims.test_prose import CLAIMS
from tieout.claims import prose
from tieout.claims.prose import vocabulary as v
from tieout.hooks.keywords import may_claim


def test_every_text_that_holds_a_claim_holds_a_cue():
    pairs = product(["The tests", "The build is", "Lint:", "It"], v.VERBS | v.STATES | v.AFTER_VERB)
    texts = [*CLAIMS, *(f"{a} {b}." for a, b in pairs), "Done.", "Fixed!", "The task is complete."]
    claims = [text for text in texts if prose.statements(text) or prose.says_done(text)]
    assert len(claims) > len(CLAIMS)
    assert [text for text in claims if not may_claim(text)] == []


def test_an_ordinary_answer_holds_none():
    assert not may_claim("I looked at the hook, and the limit is set in bank.py. Shall I check the tests?")
