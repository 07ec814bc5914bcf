"""The history for an issue or a job summary."""

from tieout.history.result import History, Loss
from tieout.reports.check.markdown import prose
from tieout.reports.history import summary
from tieout.reports.markup import code, fence


def render(history: History) -> str:
    blocks = ["## tieout history", prose(summary.rate(history))]
    for title, losses, ending in summary.sections(history):
        blocks += [f"### {prose(title)}", *map(_loss, losses), prose(ending)]
    blocks += ["### What was read", "\n".join(f"- {prose(line)}" for line in summary.scope(history))]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _loss(loss: Loss) -> str:
    facts = [f"- {summary.level(loss)} {code(loss.finding.rule)}"]
    facts += [f"- {label} {code(text)}" for label, text in summary.facts(loss)]
    return "\n\n".join(
        [f"#### {prose(loss.finding.message)}", "\n".join(facts), fence("\n".join(summary.source(loss)))]
    )
