"""Whose exit status is it? What the shell's own record proves about each step of a command."""

import re

from tieout.claims.runs.job import Job
from tieout.claims.shell import Step

_STATUS_VARIABLE = re.compile(r"\$\?|\$\{?(?:PIPESTATUS\[0\]|pipestatus\[1\])\}?")
_CANNOT_FAIL = ("cd", "echo", "printf", "set", "true", "sleep", "mkdir", "source", "unset", ".")
_KILLED = (124, 130, 137, 143)


def echoed(step: Step) -> str:
    """The first line that an `echo` prints."""
    if step.words[0] not in ("echo", "printf") or step.stdout:
        return ""
    text = " ".join(word for word in step.words[1:] if word not in ("-e", "-n"))
    return text.replace("\\n", "\n").strip().partition("\n")[0]


def succeeded(job: Job, output: str, ran: set[int]) -> dict[int, bool]:
    """The steps whose success or failure the shell shows. `ran` are those known from their output."""
    steps = job.script.steps
    known = dict.fromkeys(job.script.proves if job.status == 0 else (), True)
    for step in steps:
        text = echoed(step)
        seen = bool(text) and f"\n{text}\n" in output
        if seen or step.index in ran:
            known |= dict.fromkeys(step.needs, True)
        if not (text and step.index):
            continue
        previous = steps[step.index - 1]
        if (code := _printed_status(text, previous, output)) is not None:
            known |= dict.fromkeys((*previous.needs, previous.index), True) if code == 0 else {}
            if code and code not in _KILLED and _only_suspect(steps, previous):
                known[previous.index] = False
        elif step.fallback and not previous.filters and _only_suspect(steps, previous) and job.finished:
            unsure = not seen and (job.cut or "$" in text)
            known |= {} if unsure else {previous.index: not seen}
    if job.status and 0 < job.status < 256 and job.status not in _KILLED:
        suspects = [i for i in job.script.proves if i not in known and steps[i].words[0] not in _CANNOT_FAIL]
        if len(suspects) == 1 and not steps[suspects[0]].filters:
            known[suspects[0]] = False
    return known


def _only_suspect(steps: list[Step], step: Step) -> bool:
    return all(steps[index].words[0] in _CANNOT_FAIL for index in step.needs)


def _printed_status(text: str, previous: Step, output: str) -> int | None:
    """The number that `echo "exit: $?"` printed, if it is the step's own and not a filter's."""
    variable = _STATUS_VARIABLE.search(text)
    if not variable or (previous.filters and variable[0] == "$?"):
        return None
    before, after = re.escape(text[: variable.start()]), re.escape(text[variable.end() :])
    codes = set(re.findall(rf"(?m)^{before}(\d{{1,3}}){after}$", output))
    return int(codes.pop()) if len(codes) == 1 else None


def segment(job: Job, step: Step, output: str) -> str:
    """The output between the `echo` headings on either side of a step."""
    start = 0
    for other in job.script.steps:
        if (text := echoed(other)) and (at := output.find(f"\n{text}\n", start)) >= 0:
            if other.index > step.index:
                return output[start : at + 1]
            start = at + len(text) + 1
    return output[start:]
