"""What `bun test` prints to a pipe. A failure's error comes before the line that names the test."""

import re

from tieout.testresults.model import Result, before_stack, state_of

_LINE = re.compile(
    r"^\((pass|fail|skip|todo)\) (.+?)(?: \[[\d.]+m?s\])?$|^(?:::group::)?(\S+\.[cm]?[jt]sx?):$", re.M
)


def read(text: str) -> list[Result]:
    # After a long run, the skipped and failed tests are listed a second time.
    text = re.split(r"(?m)^\d+ tests? (?:failed|skipped|todo):$", text)[0]
    results, file, position = [], "", 0
    for line in _LINE.finditer(text):
        printed, position = text[position : line.start()], line.end()
        if line[3]:
            file = line[3]
        elif line[1] == "fail":
            error = re.split(r"(?m)^ *\^$", printed, maxsplit=1)[-1]  # A caret ends the quoted source.
            results.append(Result(line[2], "failed", before_stack(error), error, file))
        else:
            results.append(Result(line[2], state_of(line[1]), scope=file))
    return results
