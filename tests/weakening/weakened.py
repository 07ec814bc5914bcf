"""Run the rules on tests over small changes held in memory."""

from textwrap import dedent

from tieout import weakening
from tieout.change.inventory import Inventory
from tieout.change.search import Search
from tieout.change.successors import Successors
from tieout.trees import Memory


def findings(before, after):
    """`after` holds only what differs; None deletes a file."""
    sides = before, {path: text for path, text in (before | after).items() if text is not None}
    trees = (
        Memory({path: dedent(text).lstrip("\n").encode() for path, text in side.items()}) for side in sides
    )
    inventory = Inventory(*trees)
    successors = Successors(inventory.old.units(), inventory.new.units())
    found = [each.finding for each in weakening.find(inventory, successors, Search(inventory))]
    assert inventory.unread == []
    return found


def alarms(before, after):
    return [finding for finding in findings(before, after) if finding.is_alarm]


def summary(before, after):
    """The rule of each finding, in brackets if it is a note."""
    return [each.rule if each.is_alarm else f"({each.rule})" for each in findings(before, after)]


def edited(source, old, new):
    assert old in source
    return source.replace(old, new, 1)
