"""A finding with its place in the report."""

from typing import NamedTuple

from tieout.evidence import Finding


class Ranked(NamedTuple):
    score: float
    """From 0 to 1. Among alarms, and among notes, the highest comes first."""
    finding: Finding
