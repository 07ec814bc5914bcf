"""Give every old check exactly one status."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from tieout.ledger import bypass
from tieout.ledger.account import Account
from tieout.ledger.arguments import Arguments
from tieout.ledger.differences import Comparison
from tieout.ledger.idioms import Idioms
from tieout.ledger.losses import Losses
from tieout.ledger.pair import Pairing
from tieout.ledger.ruling import LOSSES, Ruling, Status
from tieout.ledger.search import Search
from tieout.old_syntax.model import Check


def judge(pairing: Pairing, search: Search) -> list[Ruling]:
    views: dict[Hashable, list[Ruling]] = defaultdict(list)
    for account in pairing.accounts.values():
        for ruling in _rule_account(pairing, account):
            views[_identity(ruling.check)].append(ruling)
    rulings = {identity: _settle(pairing, seen) for identity, seen in views.items()}
    for ruling in bypass.find(pairing, search):
        earlier = rulings.get(identity := _identity(ruling.check))
        if earlier is None or earlier.status not in LOSSES or earlier.weight < ruling.weight:
            rulings[identity] = ruling
    listed = [ruling for ruling in rulings.values() if _is_listed(pairing, ruling)]
    return sorted(listed, key=lambda r: (r.check.function.file.path, r.check.start, r.check.end))


def _is_listed(pairing: Pairing, ruling: Ruling) -> bool:
    account, is_gone = ruling.account, ruling.status in (*LOSSES, "retired") and not ruling.new
    if is_gone and pairing.inventory.is_doubtful(account.old, account.new, ruling.check.tokens):
        return False
    return not ruling.check.minor or ruling.status in LOSSES


def _identity(check: Check) -> Hashable:
    return check.root if check.kind != "argument" else (check.function, check.start)


def _settle(pairing: Pairing, views: list[Ruling]) -> Ruling:
    """A helper's check is seen from its own function, and from each caller that stopped calling that."""
    own = next((view for view in views if view.account.old is view.check.function), None)
    callers = [view for view in views if view is not own]
    if own and own.new and not any(view.new for view in callers):
        return own
    losses = [view for view in views if view.status in LOSSES and (view is not own or own.account.new)]
    if losses:
        return max(losses, key=lambda view: view.weight)
    return next((view for view in (own, *callers) if view and view.new), views[0])


def _rule_account(pairing: Pairing, account: Account) -> Iterator[Ruling]:
    idioms = Idioms(pairing, account)
    losses = None
    for old in account.olds:
        if old.source and not _is_owed(pairing, idioms, old):
            continue
        if new := pairing.links.get(old):
            yield from _rule_pair(pairing, account, old, new)
            continue
        losses = losses or Losses(pairing, account, idioms)
        if old.minor and not losses.matters(old):
            if old.error:
                yield Ruling(old.error, account, "retired", reason="it went with the call that it examined")
        elif absorbed := account.new and idioms.find(old):
            yield from (Ruling(each, account, "merged", *absorbed) for each in (old, old.error) if each)
        else:
            yield (ruling := losses.rule(old))
            if old.error:
                yield Ruling(old.error, account, ruling.status, None, ruling.reason, ruling.weight / 2)


def _is_owed(pairing: Pairing, idioms: Idioms, old: Check) -> bool:
    """A caller answers for a helper's checks if the helper is gone, or if it now does that helper's work."""
    return pairing.is_gone(old.function) or old.via is None or idioms.is_inlined(old.via)


def _rule_pair(pairing: Pairing, account: Account, old: Check, new: Check) -> Iterator[Ruling]:
    status = _place(pairing, old, new)
    if difference := Comparison(pairing, account, old, new).difference():
        weight = difference.weight * (0.7 if old.minor else 1)
        yield Ruling(old, account, "changed", new, difference.reason, weight)
    else:
        yield Ruling(old, account, status, new)
    for argument, now, difference in Arguments(pairing, account, old, new).compare() if old.arguments else ():
        if difference:
            yield Ruling(argument, account, "changed" if now else "dropped", now or new, *difference)
        else:
            yield Ruling(argument, account, status, now)
    if old.error and new.error:
        difference = Comparison(pairing, account, old.error, new.error).difference()
        yield Ruling(old.error, account, "changed" if difference else status, new.error, *difference or ())
    elif old.error and new.ignores_error and _can_fail(pairing, new):
        yield Ruling(
            old.error, account, "dropped", new, "the call survives, and its error is now ignored", 0.95
        )
    elif old.error:
        yield Ruling(old.error, account, status, new)


def _can_fail(pairing: Pairing, call: Check) -> bool:
    headers = [
        callee.header.rpartition(b"->" if call.function.file.family == "rust" else b"func")[2]
        for callee in pairing.after.resolve(call.name, call.function)
    ]
    return not headers or any(
        word in header for header in headers for word in (b"error", b"Result", b"Option")
    )


def _place(pairing: Pairing, old: Check, new: Check) -> Status:
    if len({claim.root for claim in pairing.claims.get(new.root, ())}) > 1:
        return "merged"
    stays = pairing.successors.of.get(old.function) is new.function
    return "kept" if stays and old.function.file.path == new.function.file.path else "moved"
