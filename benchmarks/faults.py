"""Plant, in real files, the kinds of fault that are too rare among real losses to be learnt from them."""

import random
import re
from itertools import islice
from textwrap import dedent, indent

from tieout.syntax.model import NOTHING, Routine
from tieout.syntax.source import parse

_OPERATORS = {
    " > ": " >= ",
    " < ": " <= ",
    " == ": " != ",
    " === ": " !== ",
    " * ": " + ",
    " - ": " + ",
    " >= ": " > ",
}


def faults(path, data, seed):
    """For each kind that fits the file: the kind, the old and new content, and the lines of the loss."""
    file = parse(path, data)
    if file is None or file.errors:
        return
    found = {}
    for unit in (each for each in file.units if not each.is_test):
        for kind, lost, start, end, text in _edits(file, unit):
            found.setdefault(kind, []).append((lost, start, end, text))
    for kind, listed in found.items():
        lost, start, end, text = random.Random(f"{seed} {kind}").choice(listed)
        after = file.source[:start] + text.encode() + file.source[end:]
        yield kind, file.source, after, _label(file, lost)
    yield from islice(_lesser_copies(file, found.get("flag", ())), 1)


def _label(file, lost):
    span = file.span(lost.start, lost.end)
    return {"path": file.path, "line": span.line, "end_line": span.end_line}


def _lesser_copies(file, refusals):
    """In a file of their own, a caller now prefers a copy of a Python function that lacks one refusal."""
    for test, *_ in refusals if file.language.name == "python" else ():
        unit = next(
            each for each in file.units if each.kind == "function" and each.start < test.start < each.end
        )
        body = unit.code.parts.body
        guard = next(each for each in body.kids if each.start < test.start < each.end)
        if sum(each.kind == "if" for each in body.walk()) < 3:
            continue
        start = file.source.rfind(b"\n", 0, file.source.index(b"def ", unit.start)) + 1
        original = dedent(file.text(start, unit.end))
        copy = dedent(file.text(start, guard.start) + "pass" + file.text(guard.end, unit.end))
        copy = copy.replace(f"def {unit.name}(", "def quick_way(", 1)
        head, call = "\n\ndef serve(job):\n", f"    return {unit.name}(job)\n"
        choice = "    if job.is_quick:\n        return quick_way(job)\n"
        before, after = original + head + call, f"{original}\n\n{copy}{head}{choice}{call}"
        line = file.line(test.start) - file.line(start) + 1
        yield (
            "lesser copy",
            before.encode(),
            after.encode(),
            {"path": file.path, "line": line, "end_line": line},
        )


def _edits(file, unit):
    is_python = file.language.name == "python"
    if (
        unit.kind == "class"
        and is_python
        and len(bases := unit.code.kids[1:]) > 1
        and bases[0].end < bases[1].start
    ):
        yield "base class", bases[0], bases[0].start, bases[1].start, ""
    if not isinstance(unit.code, Routine):
        return
    _, body, modifiers = unit.code.parts
    for each in modifiers:
        if (
            each.kind != "other"
            and is_python
            and not re.search("property|method|setter|overload", file.text(each.start, each.end))
        ):
            yield "decorator", each, each.start - 1, file.source.index(b"def ", each.end), ""
    if body.kind != "block" or not body.kids:
        return
    if len(body.kids) > 1 and file.language.name in ("python", "javascript"):
        first, last = body.kids[0].start, body.kids[-1].end
        yield "stub", body, first, last, 'return "todo"'
        comment = ("pass  #" if is_python else "//") + " ... rest of the code unchanged\n"
        yield "placeholder", unit.code, unit.start, unit.end, comment
    for statement, follower in zip(body.kids, body.kids[1:], strict=False):
        is_guard = statement.kind == "if" and statement.text == "if" and statement.kids[2:] == (NOTHING,)
        if is_guard and list(statement.kids[1].kids or statement.kids[1:2])[-1].kind in (
            "raise",
            "fail",
            "return",
        ):
            yield from _guard_edits(file, statement, follower, is_python)


def _guard_edits(file, guard, follower, is_python):
    test, whole = guard.kids[0], file.text(guard.start, guard.end)
    text, margin = (
        file.text(test.start, test.end),
        " " * (guard.start - file.source.rfind(b"\n", 0, guard.start) - 1),
    )
    both, no = (" and ", "not ") if is_python else (" && ", "!")
    refuses = any(each.kind in ("raise", "fail") for each in guard.kids[1].walk())
    yield "guard", guard, guard.start, guard.end, ""
    yield "negated", test, test.start, test.end, f"{no}({text})"
    if test.kind in ("and", "or"):
        yield "operand", test.kids[-1], test.kids[-2].end, test.end, ""
    if not refuses:
        return
    yield "flag", test, test.start, test.end, f"strict{both}({text})"
    if operator := next((each for each in _OPERATORS if each in text), None):
        yield "operator", test, test.start, test.end, text.replace(operator, _OPERATORS[operator], 1)
    if member := re.search(r"(?<=\w\.)\w+", text):
        yield "member", test, test.start, test.end, text.replace(member[0], "is_ready", 1)
    if "await " in text:
        yield "await", test, test.start, test.end, text.replace("await ", "", 1)
    if test.kind != "call" and (
        call := next((each for each in test.walk() if each.kind == "call" and len(each.kids) == 2), None)
    ):
        yield "unwrapped", test, call.start, call.end, file.text(call.kids[1].start, call.kids[1].end)
    if follower.kind == "call":
        yield (
            "late",
            guard,
            guard.start,
            follower.end,
            f"{file.text(follower.start, follower.end)}\n{margin}{whole}",
        )
    if is_python:
        inner = indent(margin + whole, "    ")
        yield (
            "swallowed",
            guard,
            guard.start,
            guard.end,
            f"try:\n{inner}\n{margin}except Exception:\n{margin}    pass",
        )
        yield "not raised", guard, guard.start, guard.end, whole.replace("raise ", "", 1)
