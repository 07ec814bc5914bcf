"""node:test's `spec` report, its default from Node 23."""

import re

from tieout.testresults.model import Result, before_stack, is_script

_LINE = re.compile(r"^( *)([✔✖﹣⚠]) (.+?) \([\d.]+ms\)(?: # (.*))?$", re.M)


def read(text: str) -> list[Result]:
    listing, _, failures = text.partition("✖ failing tests:")
    if not re.search(r"^\S tests \d+$", listing, re.M):
        return []
    found = list(_LINE.finditer(failures))
    ends = [each.start() for each in found[1:]] + [len(failures)]
    traces = {
        each[3]: failures[each.end() : end].partition("\ntest at ")[0]
        for each, end in zip(found, ends, strict=False)
    }
    groups = set(re.findall(r"^( *)▶ (.+)$", listing, re.M))
    results = []
    for indent, mark, name, directive in _LINE.findall(listing):
        is_group = (indent, name) in groups or is_script(name)
        if mark == "✖" and not directive:
            trace = traces.get(name, "")
            results.append(Result(name, "failed", before_stack(trace), trace, is_group=is_group))
        else:
            results.append(
                Result(name, "passed" if mark == "✔" and not directive else "skipped", is_group=is_group)
            )
    return results
