"""Whose exit status is it? What the shell's own record proves about each step of a command."""

import re

from tieout.claims.runs.job import Job
from tieout.claims.shell import NO_STEP, Step

_STATUS_VARIABLE = re.compile(r"\$\?|\$\{?(?:PIPESTATUS\[0\]|pipestatus\[1\])\}?")
_CANNOT_FAIL = ("cd", "echo", "printf", "set", "true", "sleep", "mkdir", "source", "unset", ".")
KILLED = (124, 130, 137, 143, -1)
"""By `timeout`, by a signal, or by Codex."""
NEARBY = 40
"""How many steps away a step's heading, or the step that prints its output file, is looked for."""


def echoed(step: Step) -> str:
    """The first line that an `echo` prints."""
    if step.words[0] not in ("echo", "printf") or step.stdout:
        return ""
    text = " ".join(word for word in step.words[1:] if word not in ("-e", "-n"))
    return text.replace("\\n", "\n").strip().partition("\n")[0]


def succeeded(job: Job, output: str, ran: set[int]) -> dict[int, bool]:
    """The steps whose success or failure the shell shows. `ran` are those known from their output."""
    script, steps = job.script, job.script.steps
    known: dict[int, bool] = {}

    def prove(index: int) -> None:
        for step in script.chain(index):
            if known.get(step.index):
                break
            known[step.index] = True

    prove(script.proves if job.status == 0 else NO_STEP)
    if job.status == 0 and len(known) == len(steps):
        return known
    printed = _headings(job, output)
    # The steps that nothing but their own failure can have stopped.
    only_suspects: set[int] = set()
    for step in steps:
        if step.needs == NO_STEP or (step.needs in only_suspects and _cannot_fail(steps[step.needs])):
            only_suspects.add(step.index)
        seen = step.index in printed
        if seen or step.index in ran:
            prove(step.needs)
        if not (step.index and (text := echoed(step))):
            continue
        previous = steps[step.index - 1]
        if (code := _printed_status(text, previous, output)) is not None:
            if code == 0:
                prove(previous.index)
            elif code not in KILLED and previous.index in only_suspects:
                known[previous.index] = False
        elif step.fallback and not previous.filters and previous.index in only_suspects and job.finished:
            unsure = not seen and (job.cut or "$" in text)
            known |= {} if unsure else {previous.index: not seen}
    if job.status and job.status not in KILLED:
        suspects = [s for s in script.chain(script.proves) if s.index not in known and not _cannot_fail(s)]
        # Under `set -o pipefail`, the status of `pytest | tail` is pytest's.
        if len(suspects) == 1 and all(words[:1] in (["tail"], ["tee"]) for words in suspects[0].filters):
            known[suspects[0].index] = False
    return known


def _cannot_fail(step: Step) -> bool:
    return step.words[0] in _CANNOT_FAIL


def _headings(job: Job, output: str) -> set[int]:
    """The `echo` steps whose text is a line of the output."""
    texts = {step.index: text for step in job.script.steps if (text := echoed(step))}
    lines = set(output.split("\n")) if texts else ()
    return {index for index, text in texts.items() if text in lines}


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
    for other in job.script.steps[max(0, step.index - NEARBY) : step.index + NEARBY]:
        if (text := echoed(other)) and (at := output.find(f"\n{text}\n", start)) >= 0:
            if other.index > step.index:
                return output[start : at + 1]
            start = at + len(text) + 1
    return output[start:]
