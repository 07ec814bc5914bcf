"""What `python -m unittest -v` prints."""

import re

from tieout.testresults.model import Result, state_of

_RULE = "=" * 70
_FAILURE = re.compile(r"^(?:FAIL|ERROR): (\w+) \(([\w.]+)\)(?s:.*?)^-{70}\n((?s:.*?))(?=^[-=]{70}|\Z)", re.M)


def read(text: str) -> list[Result]:
    traces = {_name(method, owner): trace for method, owner, trace in _FAILURE.findall(text)}
    results = []
    starts = list(re.finditer(r"^(\w+) \(([\w.]+)\)", text, re.M))
    ends = [start.start() for start in starts[1:]] + [len(text)]
    for start, end in zip(starts, ends, strict=False):
        block = text[start.end() : end].partition(f"\n{_RULE}")[0]
        words = re.findall(
            r"(?:^|\.\.\. )(ok$|FAIL$|ERROR$|skipped|expected failure|unexpected)", block, re.M
        )
        if words:
            name = _name(start[1], start[2])
            trace = traces.get(name, "")
            message = re.sub(r"\A.*\n(?: .*\n)*", "", trace.rpartition('  File "')[2]).strip()
            results.append(Result(name, state_of(words[-1]), message, trace, is_group="_FailedTest" in name))
    return results


def _name(method: str, owner: str) -> str:
    return f"{owner.removesuffix(f'.{method}')}.{method}"
