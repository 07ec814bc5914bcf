"""The Test Anything Protocol, which node:test prints up to Node 22."""

import re
import textwrap

from tieout.testresults.model import Result, is_script, state_of


def read(text: str) -> list[Result]:
    if not re.search(r"^1\.\.\d+", text, re.M):
        text = "\n".join(re.findall(r"^ *not ok\b.*", text, re.M))  # Without its plan, the run was cut short.
    results = []
    _, *pieces = re.split(r"^ *(ok|not ok)\b(?: \d+)?(?: -)? *(.*)", text, flags=re.M)
    for verdict, rest, details in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        name, _, directive = rest.partition(" # ")
        state = "skipped" if directive.lower().startswith(("skip", "todo")) else state_of(verdict)
        message, kind = _value("error|message", details), _value("name", details)
        is_group = _value("type", details) == "suite" or _value("failureType", details) == "subtestsFailed"
        results.append(
            Result(
                name.strip(),
                state,
                f"{kind}: {message}" if kind else message,
                details if state == "failed" else "",
                is_group=is_group or is_script(name.strip()),
            )
        )
    return results


def _value(keys: str, details: str) -> str:
    """One key of the block after a test. Runners write YAML too loosely for a parser of it."""
    found = re.search(rf"^( *)(?:{keys}): *(?:[|>]-?((?:\n(?:\1 .*|$))*)|(.*))", details, re.M)
    if found is None:
        return ""
    return (
        textwrap.dedent(found[2]).strip()
        if found[2]
        else re.sub(r"""^(['"])(.*)\1$""", r"\2", found[3] or "")
    )
