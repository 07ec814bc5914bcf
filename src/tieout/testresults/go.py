"""What `go test` prints with `-v` or `-json`."""

import json
import re
from collections import defaultdict

from tieout.testresults.model import Result, state_of

_LINE = re.compile(
    r"^=== (?:RUN|CONT|NAME|PAUSE) +(?P<running>\S+)$|^ *--- (?P<word>PASS|FAIL|SKIP): (?P<ended>\S+).*"
    r"|^(?:ok|FAIL) *\t(?P<package>\S+).*|^(?:PASS|FAIL|exit status \d+)$",
    re.M,
)


def read(text: str) -> list[Result]:
    text = _as_printed(text)
    results: list[Result] = []
    words: list[tuple[str, str]] = []
    said: dict[str, str] = defaultdict(str)
    current, position = "", 0
    for line in _LINE.finditer(text):
        said[current] += text[position : line.start()]
        current, position = line["running"] or line["ended"] or "", line.end()
        if line["word"]:
            words.append((current, line["word"]))
        elif line["package"]:
            results += _package(line["package"], words, said)
            words, said = [], defaultdict(str)
    said[current] += text[position:]
    return results + _package("", words, said)


def _package(package: str, words: list[tuple[str, str]], said: dict[str, str]) -> list[Result]:
    parents = {name.rpartition("/")[0] for name, word in words if word == "FAIL"}
    results = []
    for name, word in words:
        trace = said[name].strip() if word == "FAIL" else ""
        message = re.split(r"(?m)^(?:\[signal |goroutine \d)", trace)[0].strip()
        results.append(Result(name, state_of(word), message, trace, package, name in parents))
    return results


def _as_printed(text: str) -> str:
    """With `-json` the lines of several packages are mixed, and each says whose it is."""
    if '"Action"' not in text:
        return text
    printed: dict[str, list[str]] = defaultdict(list)
    for line in text.splitlines():
        try:
            event = json.loads(line)
            printed[str(event.get("Package"))].append(str(event.get("Output", "")))
        except (ValueError, AttributeError, RecursionError):
            printed[""].append(f"{line}\n")
    return "".join(line for lines in printed.values() for line in lines)
