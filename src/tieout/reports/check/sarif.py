"""The result as SARIF 2.1.0, within what GitHub code scanning accepts."""

import json
import os
import re
from typing import Any
from urllib.parse import quote

from tieout import __version__
from tieout.checking.places import Pin
from tieout.checking.policy import RULES
from tieout.checking.result import Result
from tieout.evidence import Finding
from tieout.reports.check import summary
from tieout.reports.terminal import count, place, plain

MOST_RESULTS = 5000  # GitHub shows no more, and with texts cut as below they stay under its 10 MB.
_LONGEST_TEXT = 1000
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

Json = dict[str, Any]


def render(result: Result, everything: bool = False) -> str:
    # GitHub ignores `suppressions`, so a waived finding among the results would be an open alert.
    located = [pair for pair in zip(result.findings, result.places, strict=True) if not pair[0].waiver]
    results = [result_of(finding, where.pin) for finding, where in located[:MOST_RESULTS]]
    return document(results, _gaps(result), {"verdict": result.verdict, "totals": result.totals})


def document(results: list[Json], said: list[tuple[str, str]], properties: Json) -> str:
    """`said` are notifications, each with its level."""
    driver = {"name": "tieout", "semanticVersion": __version__, "rules": [_rule(name) for name in RULES]}
    notifications = [{"level": level, "message": _message(text)} for level, text in said]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "utf16CodeUnits",
        "results": results,
        "properties": properties,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(name: str) -> Json:
    said = f"{RULES[name]}."
    return {
        "id": name,
        "name": name.title().replace("-", ""),
        "shortDescription": {"text": RULES[name]},
        "fullDescription": {"text": said},
        "help": {"text": f"{said} Each alert says what to do next. {summary.how_to_waive('ID')}"},
        "properties": {"tags": ["correctness"]},
    }


def result_of(finding: Finding, pin: Pin | None, when: str = "") -> Json:
    was = f"It was at {place(finding.before)}." if finding.before else ""
    account = f"A reviewer's account: {summary.account(finding.account)}" if finding.account else ""
    said = (
        f"{finding.message.rstrip('.')}.",
        when,
        was,
        f"Added in {summary.added(finding)}." if finding.added_in else "",
        account,
        finding.why,
        summary.proof(finding),
        finding.advice,
    )
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": finding.severity,
        "message": _message(" ".join(filter(None, said)), f" Id: {finding.id}."),
        "locations": [_location(pin)] if pin else [],
        # upload-sarif adds `primaryLocationLineHash`, and warns if it finds a value that is not its own.
        "partialFingerprints": {"tieoutId/v1": finding.id},
        "properties": {"id": finding.id},
    }


def _location(pin: Pin) -> Json:
    region = {
        "startLine": pin.span.line,
        "startColumn": len(pin.first) - len(pin.first.lstrip()) + 1,
        "endLine": pin.span.end_line,
        "endColumn": len(pin.last.encode("utf-16-le", "replace")) // 2 + 1,
    }
    artifact = {"uri": quote(os.fsencode(pin.span.path)), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _gaps(result: Result) -> list[tuple[str, str]]:
    """What was not read or not reported, so that few results are not taken for a clean change."""
    said = [("warning", f"Unread: {each.path}: {each.reason}") for each in result.unread[:MOST_RESULTS]]
    for part in result.examined:
        if part.verdict == "unknown":
            said.append(("warning", f"Unknown: {part.name} ({part.detail})"))
        elif part.verdict is None:
            said.append(("note", f"Not examined: {part.name} ({part.detail})"))
        elif part.name == "review":
            said.append(("note", f"Review: {part.detail}"))
    by_lines = list(result.by_lines.items())[:MOST_RESULTS]
    said += [("note", f"Compared by lines: {path}: {reason}") for path, reason in by_lines]
    waived = [(finding, finding.waiver) for finding in result.findings if finding.waiver]
    said += [
        ("note", f"Waived {finding.id} ({summary.origin(waiver)}): {waiver.reason}. {finding.message}")
        for finding, waiver in waived[:MOST_RESULTS]
    ]
    said += [
        ("note", f"Ignored waiver {waiver.id} ({summary.origin(waiver)}): {why}")
        for waiver, why in result.ignored_waivers[:MOST_RESULTS]
    ]
    if (extra := len(result.findings) - len(waived) - MOST_RESULTS) > 0:
        said.append(("warning", f"{count(extra, 'more finding')} left out; --format json lists them all"))
    return said


def _message(text: str, ending: str = "") -> Json:
    """In SARIF `{0}` is a placeholder and `[a](b)` a link, and code holds both."""
    shown = plain(text)
    shown = shown if len(shown) <= _LONGEST_TEXT else shown[:_LONGEST_TEXT] + "..."
    if "](" in shown:
        shown = re.sub(r"[][\\]", r"\\\g<0>", shown)
    return {"text": shown.replace("{", "{{").replace("}", "}}") + ending}
