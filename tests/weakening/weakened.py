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
    found, unread = judged(*trees)
    assert unread == []
    return found


def judged(base, head):
    """The findings, and what could not be read."""
    inventory = Inventory(base, head)
    successors = Successors(inventory.old.units(), inventory.new.units())
    return [
        each.finding for each in weakening.find(inventory, successors, Search(inventory))
    ], inventory.unread


def alarms(before, after):
    return [finding for finding in findings(before, after) if finding.is_alarm]


def summary(before, after):
    """The rule of each finding, in brackets if it is a note."""
    return [each.rule if each.is_alarm else f"({each.rule})" for each in findings(before, after)]


def edited(source, old, new):
    assert old in source
    return source.replace(old, new, 1)
