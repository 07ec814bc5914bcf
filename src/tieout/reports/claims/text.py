"""The audit for a terminal: each claim that is not backed, then the totals."""

from tieout.claims.model import Audit, Claim, Skipped
from tieout.reports.terminal import Paint, count, plain

_MOST_SKIPPED = 10
_PLACES = {"message": "", "commit": " in a commit", "pr": " in a pull request", "comment": " in a comment"}


def render(audit: Audit, paint: Paint) -> str:
    lines = [line for claim in problems(audit) for line in (*_problem(claim, paint), "")]
    lines += [paint(plain(skipped_line(skipped)), "dim") for skipped in audit.skipped[:_MOST_SKIPPED]]
    if more := audit.skipped[_MOST_SKIPPED:]:
        lines.append(paint(f"and {len(more):,} more, listed by --format json", "dim"))
    lines.append(f"{paint.verdict(audit.verdict)} {totals_line(audit)}")
    return "\n".join(lines) + "\n"


def problems(audit: Audit) -> list[Claim]:
    """Flags first, then what the log cannot settle."""
    return sorted(
        (claim for claim in audit.claims if claim.verdict != "backed"), key=lambda claim: not claim.is_flag
    )


def _problem(claim: Claim, paint: Paint) -> list[str]:
    colour = "red" if claim.is_flag else "yellow"
    lines = [
        f"{paint(plain(f'{claim.file}:{claim.line}'), 'bold')}: {paint(claim.verdict, 'bold', colour)} "
        f"{claim.kind} claim{_PLACES[claim.where]} {paint(f'[{claim.id}]', 'dim')}",
        f'  said: "{plain(claim.quote)}"',
        f"  why:  {plain(claim.why)}",
    ]
    for item in claim.evidence:
        where = f"line {item.line}" if item.file == claim.file else f"{item.file}:{item.line}"
        lines.append(paint(plain(f"        {where}: {item.text} ({item.known})"), "dim"))
    return [*lines, f"  next: {plain(claim.advice)}"] if claim.advice else lines


def skipped_line(skipped: Skipped) -> str:
    where = f"{skipped.file}:{skipped.line}" if skipped.line else skipped.file
    return f"skipped {where}: {skipped.reason}"


def totals_line(audit: Audit) -> str:
    totals = audit.totals
    backed = sum(claim.verdict == "backed" for claim in audit.claims)
    unknown = totals.claims - backed - totals.flags
    subsets = sum(claim.subset for claim in audit.claims)
    by_subset = f", {subsets:,} of them by a subset of the tests" if subsets else ""
    parts = [
        count(totals.logs, "log"),
        count(totals.turns, "turn"),
        f"{count(totals.runs, 'run')} ({totals.unreadable_runs:,} unreadable)",
        f"{count(totals.claims, 'claim')} ({backed:,} backed{by_subset}, {unknown:,} unknown)",
        count(totals.flags, "flag"),
    ]
    skipped = f"; {count(totals.skipped_lines, 'line')} skipped" if totals.skipped_lines else ""
    return ", ".join(parts) + skipped
