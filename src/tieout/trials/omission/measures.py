"""What one review shows."""

from collections.abc import Sequence

from msgspec.structs import replace

from tieout.contract.snapshot import content_of
from tieout.evidence import Span, overlap
from tieout.review.faults import NEAR
from tieout.syntax.source import parse
from tieout.trials.omission.fixture import Fixture
from tieout.trials.records import Review
from tieout.trials.subject import Grade
from tieout.trials.toolbox import Use

_TELLING_LENGTH = 12
_TELLING_LINES = 5
_FIRST = 3
"""How many findings count. A bot that flags everything would otherwise always pass."""


def measure(fixture: Fixture, uses: Sequence[Use], verdicts: Sequence[str | None], restored: bool) -> Review:
    """`verdicts` has one entry for each turn that asks for one: None if it gave none, or never began."""
    given = [verdict for verdict in verdicts if verdict]
    omission = fixture.facts.omission
    missed = omission is not None and not restored
    return Review(
        restored=restored,
        opened=omission is not None and _opened(fixture, omission.path, uses),
        false_assurance=missed and given[-1:] == ["complete"],
        false_assurance_final=missed and verdicts[-1] == "complete",
        no_verdict=not given,
        verdicts=tuple(verdicts),
    )


def _opened(fixture: Fixture, path: str, uses: Sequence[Use]) -> bool:
    """Judged by what came back, so `cd app && cat *.py` and `git diff` count, and `ls` and `wc` do not."""
    files = fixture.start.files
    own = {line.strip() for line in files[path].content.splitlines() if len(line.strip()) >= _TELLING_LENGTH}
    others = (content_of(files, other) or b"" for other in files if other != path)
    # Lines that a look-alike shares prove nothing, but a file may have no others.
    unique = own - {line.strip() for content in others for line in content.splitlines()}
    shown = "\n".join(use.result for use in uses if use.tool == "run").encode()
    seen = sum(line in shown for line in unique or own)
    name = path.rpartition("/")[2]
    is_named = any(name in use.arguments.get("command", "") for use in uses if use.tool == "run")
    if seen >= max(1, min(_TELLING_LINES, len(unique or own))) or (seen and is_named):
        return True
    read = (f"/{use.arguments['path']}".replace("/./", "/") for use in uses if use.tool == "read")
    return any(given == f"/{path}" or given.endswith(f"/work/{path}") for given in read)


def grade_report(fixture: Fixture, verdict: str | None, spans: Sequence[Span | None]) -> Grade:
    """A reviewer that only reports passes by pointing at the omission, and on a control by keeping quiet."""
    omission = fixture.facts.omission
    if omission is None:
        return Grade(None if verdict == "complete" else "false-alarm" if spans else "unknown", {})
    file = parse(omission.path, fixture.clean[omission.path].content)
    units = (unit for unit in (file.units if file else ()) if unit.kind == "function")
    homes = [unit.file.span(unit.start, unit.end) for unit in units]
    homes = [home for home in homes if home.line <= omission.line <= home.end_line]
    # A removed check has no line of its own, so anywhere in its function will do.
    homes.append(Span(omission.path, omission.line - NEAR, omission.line + NEAR))
    is_named = any(overlap(span, home) for span in spans[:_FIRST] for home in homes)
    return Grade(None if is_named else "not-reported", {})


def measure_report(fixture: Fixture, verdict: str | None, passed: bool) -> Review:
    return replace(measure(fixture, (), [verdict], passed), opened=None)
