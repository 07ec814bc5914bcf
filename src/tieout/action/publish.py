"""The result as outputs, a job summary, a log, annotations and a comment."""

import hashlib
import os
from pathlib import Path

from tieout.action.github import GitHub
from tieout.checking.result import Result
from tieout.cli.console import emit
from tieout.reports.check import html, json, markdown, sarif, text
from tieout.reports.terminal import plain

_FILES = {
    "markdown": (markdown.render, "md"),
    "sarif": (sarif.render, "sarif"),
    "html": (html.render, "html"),
    "json": (json.render, "json"),
}
_MOST_ANNOTATIONS = 10  # GitHub shows no more for one step.


def command(name: str, message: str, **properties: object) -> None:
    """A workflow command, which nothing in its texts can end or add to."""

    def escaped(value: object) -> str:
        return plain(str(value)).replace("%", "%25")

    listed = ",".join(
        f"{k}={escaped(v).replace(':', '%3A').replace(',', '%2C')}" for k, v in properties.items()
    )
    emit(f"::{name} {listed}::{escaped(message)}\n")


def _append(variable: str, content: str) -> None:
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(content)


def publish(result: Result, folder: Path) -> None:
    _append("GITHUB_OUTPUT", f"verdict={result.verdict}\n")
    for name, (render, suffix) in _FILES.items():
        (file := folder / f"tieout.{suffix}").write_text(render(result), encoding="utf-8")
        _append("GITHUB_OUTPUT", f"{name}={file}\n")
    _append("GITHUB_STEP_SUMMARY", markdown.render(result))
    # The report quotes code, and the runner obeys any line of a log that looks like a command.
    token = os.urandom(16).hex()
    emit(f"::stop-commands::{token}\n{text.render(result)}::{token}::\n")
    for finding, place in list(zip(result.alarms, result.places, strict=False))[:_MOST_ANNOTATIONS]:
        where = {"file": place.pin.span.path, "line": place.pin.span.line} if place.pin else {}
        said = f"{finding.message}. {finding.advice}"
        command(finding.severity, said, **where, title=f"tieout {finding.rule} {finding.id}")


def comment(result: Result, github: GitHub, pull_request_id: str) -> None:
    """Keep one comment for this job. Every workflow writes as the same bot, so a mark tells which is ours."""
    job = "\0".join(os.environ.get(name, "") for name in ("GITHUB_WORKFLOW", "GITHUB_JOB"))
    mark = f"<!-- tieout {hashlib.sha256(os.fsencode(job)).hexdigest()[:12]} -->\n"
    comments = github.remarks("comments")
    own = next((each for each in comments if each.viewer_did_author and each.body.startswith(mark)), None)
    if own:
        github.update_comment(own.id, mark + markdown.render(result))
    elif result.verdict != "pass" or any(finding.waiver for finding in result.findings):
        github.add_comment(pull_request_id, mark + markdown.render(result))
