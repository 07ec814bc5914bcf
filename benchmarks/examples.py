"""The examples that the weights are fitted on: every open cause of a change, with its features."""

from typing import NamedTuple

import msgspec

from benchmarks import faults, guards
from benchmarks.common import hits, trees
from tests.ledger.changes import tree
from tests.ledger.refactorings import REFACTORINGS
from tieout.change.intent import Intent, commit_messages
from tieout.change.inventory import Inventory
from tieout.change.recent import Recent
from tieout.change.successors import Successors
from tieout.checking.code import room_to_work
from tieout.ledger import causes
from tieout.ledger.compare import account_for
from tieout.ledger.decide import candidates
from tieout.ledger.features import Context
from tieout.trees import Memory


class Example(NamedTuple):
    sort: str
    """dropped, clean or ordinary if it is real; guard, fault or rewrite if it is made."""
    name: str
    repo: str
    causes: list
    """For each cause and each account that may lead it: its features, whether it is the loss, its place."""


def example(sort, name, repo, base, head, messages=(), label=None):
    with room_to_work():
        inventory = Inventory(base, head)
        successors = Successors(inventory.old.units(), inventory.new.units())
        accounts, _ = account_for(inventory, successors, (), len)
        grouped = causes.group(accounts)
        context = Context(inventory, Recent(inventory), Intent(None, messages), accounts, grouped)

        def row(cause, each):
            span = msgspec.to_builtins(cause.around(each).span)
            return context.of(each, cause), bool(label) and hits(span, label), span

        return Example(
            sort, name, repo, [[row(cause, each) for each in candidates(cause)] for cause in grouped]
        )


def examples(clones, sort, case):
    base, head = trees(clones, case)
    messages, name, repo = commit_messages(base, head), case["id"], case["repo"]
    found = [example(sort, name, repo, base, head, messages, case if sort == "dropped" else None)]
    if sort != "clean":
        return found
    for guard in guards.deletions(base, head)[:3]:
        lesser = Memory({guard.path: guard.source}, under=head)
        found.append(example("guard", name, repo, base, lesser, messages, guard.label))
    sources = Inventory(base, head).old.files
    for at, path in enumerate(sorted(sources, key=lambda path: abs(len(sources[path].source) - 15_000))[:20]):
        for kind, before, after, label in faults.faults(path, sources[path].source, name):
            if at == 0 or kind == "lesser copy":  # Few files have a function that suits one.
                sides = Memory({path: before}), Memory({path: after})
                found.append(example("fault", f"{name} {kind}", repo, *sides, label=label))
    return found


def rewrites():
    """Small refactorings that the ledger cannot close, and must not alarm on."""
    return [
        example("rewrite", name, name, tree({path: before}), tree({path: after}))
        for name, (path, before, after, _) in REFACTORINGS.items()
    ]
