"""Find the claims in what an agent wrote. English only. Light enough for a hook to import on every turn."""

from tieout.claims.prose.disclosure import discloses, mentions_trouble, says_done, sets_failure_aside
from tieout.claims.prose.statements import Statement, statements
from tieout.claims.prose.vocabulary import ANY

__all__ = [
    "ANY",
    "Statement",
    "discloses",
    "mentions_trouble",
    "says_done",
    "sets_failure_aside",
    "statements",
]
