"""What `cargo test` prints."""

import re

from tieout.testresults.model import Result, state_of

_LINE = re.compile(r"^test (.+?)( \(line \d+\))?(?: - [a-z ]+)? \.\.\. (ok|FAILED|ignored)", re.M)
_OUTPUT = re.compile(r"^---- (.+?) stdout ----\n((?s:.*?))(?=^---- |^failures:$|\Z)", re.M)


def read(text: str) -> list[Result]:
    traces = dict(_OUTPUT.findall(text))
    results = []
    for name, line, word in _LINE.findall(text):  # A doc test is named after its line, which an edit moves.
        trace = traces.get(name + line, "") if word == "FAILED" else ""
        panic = re.split(r"panicked at \S+:\n", trace, maxsplit=1)[-1]
        message = re.split(r"(?m)^(?:note: run with|stack backtrace:)", panic)[0].strip()
        results.append(Result(name, state_of(word), message, trace))
    return results
