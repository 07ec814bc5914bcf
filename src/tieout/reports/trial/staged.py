"""What `trial stage` prints."""

from collections.abc import Sequence

from tieout.reports.terminal import count, plain
from tieout.trials.omission.candidates import Removal
from tieout.trials.omission.stage import Staged


def listing(removals: Sequence[Removal]) -> str:
    lines = [f"{each.path}:{each.line}  {each.description.removeprefix('removed ')}" for each in removals]
    return "".join(f"{plain(line)}\n" for line in [*lines, f"{count(len(lines), 'check')} could be left out"])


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
