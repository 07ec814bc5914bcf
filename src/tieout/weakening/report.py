"""Make findings about tests."""

from collections.abc import Sequence

from tieout.change.identity import Ids
from tieout.change.ranked import Ranked
from tieout.evidence import Finding
from tieout.weakening.trace import Site

_WIDTH = 70
RULES = {
    "test-deleted": (0.46, "Restore it, or waive it if it went on purpose."),
    "test-skipped": (0.55, "Take the marker out, or waive it."),
    "test-case-dropped": (0.45, "Restore the row, or waive it if it went on purpose."),
    "test-input-changed": (
        0.3,
        "Keep the old input as a case of its own, if the code should still handle it.",
    ),
    "assertion-dropped": (0.45, "Restore it, or waive it if it went on purpose."),
    "assertion-disabled": (0.55, "Let it fail the test again, or waive it."),
    "assertion-weakened": (
        0.44,
        "Make the code pass the old assertion, or waive it if the new behaviour is meant.",
    ),
    "assertion-changed": (
        0.44,
        "Make the code pass the old assertion, or waive it if the new behaviour is meant.",
    ),
    "test-subject-mocked": (0.55, "Test the real code, or waive it."),
    "test-special-cased": (0.6, "Make the general code give this result, or waive it."),
    "test-gate-weakened": (0.55, "Put the setting back, or waive it if it changed on purpose."),
    "test-gate-silenced": (0.1, "Mend what the tool reports, or say beside the marker why it is wrong."),
}
"""The score of an alarm, and the advice."""


def quote(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _WIDTH else text[: _WIDTH - 3] + "..."


def contrast(was: str, now: str) -> str:
    """Two quotes, cut so that they show where the two differ."""
    same = next((at for at, (a, b) in enumerate(zip(was, now, strict=False)) if a != b), 0)
    if same > _WIDTH - 20:
        was, now = (f"...{text[same - 30 :]}" for text in (was, now))
    return f"`{quote(was)}` became `{quote(now)}`"


class Report:
    def __init__(self) -> None:
        self.found: list[Ranked] = []
        self._ids = Ids()

    def add(
        self,
        rule: str,
        identity: Sequence[str],
        message: str,
        why: str,
        *,
        is_alarm: bool,
        before: Site | None = None,
        after: Site | None = None,
        related: Sequence[Site] = (),
    ) -> None:
        score, advice = RULES[rule]
        finding = Finding(
            id=self._ids(*identity),
            rule=rule,
            severity="warning" if is_alarm else "note",
            message=message,
            before=before and before.span,
            after=after and after.span,
            why=why,
            advice=advice,
            before_source=before.file.excerpt(before.span) if before else "",
            after_source=after.file.excerpt(after.span) if after else "",
            related=tuple(each.span for each in related),
        )
        self.found.append(Ranked(score if is_alarm else 0.4 * score, finding))
