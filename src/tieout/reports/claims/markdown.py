"""The audit as Markdown, for a comment or a job summary."""

from tieout.claims.model import Audit
from tieout.reports.claims.text import problems, skipped_line, totals_line
from tieout.reports.markup import code


def render(audit: Audit) -> str:
    lines = [f"## tieout claims: {audit.verdict}", "", f"{totals_line(audit)}."]
    if claims := problems(audit):
        lines += ["", "| Verdict | Kind | Where | Said | Why |", "|---|---|---|---|---|"]
    for claim in claims:
        quoted = (
            code(text, in_table=True) for text in (f"{claim.file}:{claim.line}", claim.quote, claim.why)
        )
        lines.append(f"| {' | '.join((claim.verdict, claim.kind, *quoted))} |")
    if audit.skipped:
        lines += ["", *(f"- {code(skipped_line(skipped))}" for skipped in audit.skipped)]
    return "\n".join(lines) + "\n"
