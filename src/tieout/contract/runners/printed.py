"""Results as test runners print them. Text that is not recognised yields none."""

import json
import re
from collections.abc import Callable
from xml.etree import ElementTree

from tieout.contract.model import Runner
from tieout.contract.runners.run import Result, State


def _state(word: str) -> State:
    if word.lower() in ("ok", "pass"):
        return "passed"
    return "skipped" if word.lower().startswith(("skip", "ignored", "expected failure")) else "failed"


def _tap(text: str) -> list[Result]:
    if not re.search(r"^1\.\.\d+", text, re.M):
        text = "\n".join(re.findall(r"^ *not ok\b.*", text, re.M))  # Without its plan, the run was cut short.
    results = []
    _, *pieces = re.split(r"^ *(ok|not ok)\b(?: \d+)?(?: -)? *(.*)", text, flags=re.M)
    for verdict, rest, details in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        name, _, directive = rest.partition(" # ")
        state = "skipped" if directive.lower().startswith(("skip", "todo")) else _state(verdict)
        why = re.search(r"^ *(?:error|message):\s*(?:[|>]-?\s*)?(.*)", details, re.M)
        results.append(Result(name.strip(), state, why[1] if why else ""))
    return results


def _junit(text: str) -> list[Result]:
    start, end = re.search(r"<testsuites?\b", text), text.rfind("</testsuite")
    try:
        # Starting at the root element also leaves out any entity declarations.
        root = ElementTree.fromstring(text[start.start() : text.find(">", end) + 1] if start else "")
    except ElementTree.ParseError:
        return []
    results = []
    for test in root.iter("testcase"):
        marks = {child.tag: child.get("message", "") for child in test}
        why = marks.get("failure", marks.get("error"))
        state: State = "failed" if why is not None else "skipped" if "skipped" in marks else "passed"
        name = ".".join(filter(None, (test.get("classname"), test.get("name"))))
        results.append(Result(name, state, (why or "").partition("\n")[0]))
    return results


def _go(text: str) -> list[Result]:
    printed = []
    for line in text.splitlines():
        try:
            printed.append(str(json.loads(line)["Output"]))
        except (ValueError, LookupError, TypeError, RecursionError):
            printed.append(f"{line}\n")
    found = re.findall(r"^ *--- (PASS|FAIL|SKIP): (\S+)", "".join(printed), re.M)
    return [Result(name, _state(word)) for word, name in found]


def _cargo(text: str) -> list[Result]:
    # A doc test is named after its line, which a refactoring moves.
    found = re.findall(r"^test (.+?)(?: \(line \d+\))?(?: - [a-z ]+)? \.\.\. (ok|FAILED|ignored)", text, re.M)
    return [Result(name, _state(word)) for name, word in found]


def _unittest(text: str) -> list[Result]:
    results = []
    starts = list(re.finditer(r"^(\w+) \(([\w.]+)\)", text, re.M))
    ends = [start.start() for start in starts[1:]] + [len(text)]
    for start, end in zip(starts, ends, strict=False):
        block = text[start.end() : end].partition("\n" + "=" * 70)[0]
        words = re.findall(
            r"(?:^|\.\.\. )(ok$|FAIL$|ERROR$|skipped|expected failure|unexpected)", block, re.M
        )
        if words:
            name = f"{start[2].removesuffix(f'.{start[1]}')}.{start[1]}"
            results.append(Result(name, _state(words[-1])))
    return results


READERS: dict[Runner, Callable[[str], list[Result]]] = {
    "unittest": _unittest,
    "tap": _tap,
    "junit": _junit,
    "go": _go,
    "cargo": _cargo,
}
