"""The examples that the weights are fitted on: every open cause of a change, with its features."""

from typing import NamedTuple

import msgspec

from benchmarks import faults, guards
from benchmarks.common import hits, trees
from tieout.change.intent import Intent, commit_messages
from tieout.change.inventory import Inventory
from tieout.change.successors import Successors
from tieout.checking.code import room_to_work
from tieout.ledger import causes
from tieout.ledger.compare import account_for
from tieout.ledger.decide import candidates
from tieout.ledger.explain import shown
from tieout.ledger.features import Context
from tieout.trees import Memory


class Example(NamedTuple):
    sort: str
    """dropped, clean, ordinary, guard or fault."""
    name: str
    repo: str
    causes: list
    """For each cause and each account that may lead it: its features, whether it is the loss, its text."""


def example(sort, name, repo, base, head, intent, label=None):
    with room_to_work():
        inventory = Inventory(base, head)
        accounts, _ = account_for(
            inventory, Successors(inventory.old.units(), inventory.new.units()), (), len
        )
        grouped = causes.group(accounts)
        context = Context(inventory, intent, accounts, grouped)

        def row(cause, each):
            span = shown(cause, each).span
            after = each.after.text[:90] if each.after else ""
            text = f"{each.status} {span.path}:{span.line} {each.before.text[:90]} -> {after}"
            return context.of(each, cause), bool(label) and hits(msgspec.to_builtins(span), label), text

        return Example(
            sort, name, repo, [[row(cause, each) for each in candidates(cause)] for cause in grouped]
        )


def examples(clones, sort, case):
    base, head = trees(clones, case)
    intent, name, repo = Intent(None, commit_messages(base, head)), case["id"], case["repo"]
    found = [example(sort, name, repo, base, head, intent, case if sort == "dropped" else None)]
    if sort == "clean":
        for guard in guards.deletions(base, head)[:3]:
            lesser = Memory({guard.path: guard.source}, under=head)
            found.append(example("guard", name, repo, base, lesser, Intent(), guard.label))
        sources = Inventory(base, head).old.files
        for path in sorted(sources, key=lambda path: abs(len(sources[path].source) - 15_000))[:1]:
            before = Memory({path: sources[path].source})
            for kind, source, label in faults.faults(path, sources[path].source, name):
                found.append(
                    example("fault", f"{name} {kind}", repo, before, Memory({path: source}), Intent(), label)
                )
    return found
