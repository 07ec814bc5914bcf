"""Match two lists of checks one to one: the identical ones by hashing, the rest by their best score."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from tieout.ledger.similarity import Lens, key, outcome_tokens, setting
from tieout.old_syntax.language import types
from tieout.old_syntax.model import Check
from tieout.old_syntax.tokens import Tokens, is_literal, words

PAIRED = ("condition", "handler", "call", "raise", "reset")
_PROTECTIVE = types(
    "sanitize sanitise escape quote normalize normalise validate verify clamp redact mask deepcopy copy "
    "sort strip trim lower realpath canonicalize clean freeze dedupe unique"
)
_CANDIDATES = 10
_AGAIN = 0.72


def pairable(checks: Iterable[Check]) -> list[Check]:
    return [check for check in checks if check.kind in PAIRED]


def is_trivial(check: Check) -> bool:
    """Nothing could be reported of it, whatever its counterpart."""
    if not check.minor or check.error or check.kind == "condition":
        return False
    configured = any(each.name or is_literal(each.value) for each in check.arguments)
    return not configured and not is_protective(check)


def is_protective(call: Check) -> bool:
    """Its name says that it cleans the value which passes through it."""
    return not _PROTECTIVE.isdisjoint(words(call.left[-1:]))


def signature(check: Check) -> Hashable:
    """A check with its consequence."""
    if check.kind not in ("condition", "handler"):
        return key(check)
    guarded = outcome_tokens(check, check.statement.skipped)[:8] if check.kind == "handler" else ()
    return key(check), check.negated, outcome_tokens(check, check.statement.taken)[:12], guarded


def identical(olds: list[Check], news: list[Check], placed: bool = True) -> dict[Check, Check]:
    """Where the number of copies fell, only scoring can tell which copy went, so those are left."""
    found: dict[Check, Check] = {}
    keys: list[Callable[[Check], Hashable]] = [lambda check: (signature(check), setting(check))]
    for by in keys if placed else [*keys, signature]:
        groups: dict[Hashable, tuple[list[Check], list[Check]]] = defaultdict(lambda: ([], []))
        taken = set(found.values())
        for old in olds:
            if old not in found:
                groups[by(old)][0].append(old)
        for new in news:
            if new not in taken and (group := groups.get(by(new))):
                group[1].append(new)
        for befores, afters in groups.values():
            if len(befores) == len(afters) or len(afters) > 2 * _CANDIDATES:
                found.update(zip(befores, afters, strict=False))
    return found


def worth_scoring(checks: list[Check]) -> list[Check]:
    """Among many, a trivial check is scored only if a namesake that matters could take its counterpart."""
    contested = {check.name for check in checks if len(checks) < 20 or not is_trivial(check)}
    return [check for check in checks if check.name in contested]


def closest(
    lens: Lens,
    olds: list[Check],
    news: list[Check],
    floor: Callable[[Check, Check], float],
    used: Iterable[Check] = (),
) -> dict[Check, Check]:
    """Each old check is scored against the few new ones that share its rarest words, to stay linear."""
    wanted = [_handles(old, old.tokens + old.origin) for old in olds]
    sought, kinds = frozenset().union(*wanted), {old.kind for old in olds}
    index: dict[tuple[str, str], list[Check]] = defaultdict(list)
    for new in news:
        if new.kind in kinds:
            for word in _handles(new, lens.back(new, new.left + new.right + new.origin)) & sought:
                index[new.kind, word].append(new)
    scored = []
    for rank, (old, handles) in enumerate(zip(olds, wanted, strict=True)):
        candidates: dict[Check, None] = {}
        for posting in sorted((index.get((old.kind, word), []) for word in sorted(handles)), key=len):
            if len(candidates) >= _CANDIDATES:
                break
            start = (
                max(0, len(posting) * rank // len(olds) - _CANDIDATES) if posting[3 * _CANDIDATES :] else 0
            )
            candidates |= dict.fromkeys(posting[start : start + 3 * _CANDIDATES])
        for new in candidates:
            if (score := lens.score(old, new, least := floor(old, new))) >= least:
                scored.append((score, old, new))
    found: dict[Check, Check] = {}
    taken, roots = set(), set(used)
    for score, old, new in sorted(scored, key=lambda each: -each[0]):
        # A helper's check stands for a second old check, from a second call, only if the two are much alike.
        if old not in found and new not in taken and (score >= _AGAIN or new.root not in roots):
            found[old] = new
            taken.add(new)
            roots.add(new.root)
    return found


def _handles(check: Check, tokens: Tokens) -> frozenset[str]:
    """What a counterpart must have in common with a check."""
    if check.kind == "handler":
        return frozenset(("",))
    whole = " ".join(tokens[: len(check.left) + len(check.right)])
    return words(tokens[len(check.left) - 1 : len(check.left)] if check.kind == "call" else tokens) | {
        whole,
        check.name,
    }
