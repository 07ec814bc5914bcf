"""The history for a terminal: the losses first, the alarm rate last."""

from collections.abc import Iterator

from tieout.history.result import History, Loss
from tieout.reports.history import summary
from tieout.reports.terminal import Paint, plain

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}


def render(history: History, paint: Paint | None = None) -> str:
    paint, blocks = paint or Paint(), []
    for title, losses, ending in summary.sections(history):
        blocks.append(paint(f"{plain(title)}:", "bold") + ("" if losses else f" {ending.lower()}"))
        blocks += ["\n".join(_loss(loss, paint)) for loss in losses]
        blocks += [paint(ending, "dim")] if losses and ending else []
    scope = (paint(plain(line), "dim") for line in summary.scope(history))
    return "\n\n".join([*blocks, "\n".join([*scope, paint(summary.rate(history), "bold")])]) + "\n"


def _loss(loss: Loss, paint: Paint) -> Iterator[str]:
    finding = loss.finding
    label = paint(f"{summary.level(loss)}[{finding.rule}]", "bold", _COLOURS[finding.severity])
    yield f"{label} {plain(finding.message)}"
    for name, text in summary.facts(loss):
        yield f"  {paint(name.ljust(8), 'dim')}  {plain(text)}"
    for line in summary.source(loss):
        yield f"  {paint('|'.rjust(9), 'dim')} {paint(line, 'red')}".rstrip()
