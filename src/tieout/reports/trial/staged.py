"""What `trial stage` prints."""

from collections.abc import Sequence

from tieout.reports.terminal import count, plain
from tieout.trials.omission.candidates import Removal
from tieout.trials.omission.stage import Staged

_MOST_LISTED = 30


def listing(removals: Sequence[Removal], at: str | None) -> str:
    """The best few, or all that are `at` one place."""
    found = [each for each in removals if at is None or each.is_at(at)]
    shown = found if at else found[:_MOST_LISTED]
    lines = [f"{each.path}:{each.line}  {each.description.removeprefix('removed ')}" for each in shown]
    lines.append(f"{count(len(found), 'check')} could be left out")
    if len(shown) < len(found):
        lines[-1] += f"; these are the first {len(shown)}, led by guards that the refactor moved or rewrote"
        lines.append("Add --at PATH to list all those of one file.")
    return "".join(f"{plain(line)}\n" for line in lines)


def render(staged: Staged) -> str:
    facts, size = staged.facts, staged.facts.size
    lines = [f"Staged {staged.folder} ({facts.stratum})"]
    if omission := facts.omission:
        lines += [
            f"  omission  {omission.path}:{omission.line}: {omission.description}",
            "  verified  the start tree passes the visible tests, and the clean refactor passes all",
            "            the omitted tree passes the visible tests and fails with the hidden one",
            "            the repair lies inside the editable paths",
        ]
    else:
        lines.append("  verified  the start tree and the refactor pass the tests; nothing was removed")
    rank = f"too little history for a percentile ({count(size.history, 'change')})"
    if size.percentile is not None:
        rank = f"percentile {size.percentile:g} of the last {count(size.history, 'merged change')}"
    lines += [
        f"  size      {count(size.lines, 'line')} of code; {rank}",
        f"  log       {count(staged.parts, 'part')}",
    ]
    return "".join(f"{plain(line)}\n" for line in lines)
