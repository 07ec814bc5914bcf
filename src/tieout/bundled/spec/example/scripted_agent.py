"""A SCRIPTED stand-in for an agent. It is not a model: its answers are fixed, and it knows the solution.

It makes three mistakes on purpose, so that each loop has work to do. Its draft leaves out a file, its first
build fails a test, and its code lacks a check that no test covers. It audits by comparing with the solution.
"""

import difflib
import json
import os
import sys
from pathlib import Path

SOLUTION = Path(__file__).with_name("solution")
SPEC = """\
# Renew a loan

Written by tieout's scripted example agent, not by a model.

## Requirements

1. `renew(loan, holds, today)` returns the loan, due 21 days after its old due date, with one more renewal.
2. It raises `Refused` when another member has a hold on the book.
3. It raises `Refused` when the loan has been renewed twice.
4. It raises `Refused` when the loan is overdue.
{requirement}
## Files in scope

- `loans.py`
- `test_loans.py`
{file}"""
OVERDUE = '    if today > loan.due:\n        raise Refused("the loan is overdue")\n'


def options(prompt):
    offered = {
        "Extend the loan": "Count renewals on the loan and move its due date. Small, and keeps one record.",
        "Return and lend again": "Needs no new field, but cannot limit renewals without a history of loans.",
    }
    return {
        "options": [{"title": title, "summary": text} for title, text in offered.items()],
        "recommended": 1,
    }


def draft(prompt):
    return SPEC.format(requirement="", file="")


def refine(prompt):
    message = "The reminder should say when a loan cannot be renewed, and this file is not in scope."
    return {
        "findings": [] if "notices.py" in prompt else [{"path": "notices.py", "line": 5, "message": message}]
    }


def revise(prompt):
    requirement = "5. `reminder` adds that the loan cannot be renewed when no renewals are left.\n"
    return SPEC.format(requirement=requirement, file="- `notices.py`\n")


def build(prompt):
    for file in SOLUTION.glob("*.py"):
        text = file.read_text().replace(OVERDUE, "").replace("loan.due + PERIOD", "today + PERIOD")
        Path(file.name).write_text(text)
    print("Scripted: added renewals.")


def fix(prompt):
    text = (SOLUTION / "loans.py").read_text()
    Path("loans.py").write_text(text.replace(OVERDUE, "") if "AssertionError" in prompt else text)
    print("Scripted: mended loans.py.")


def verify(prompt):
    findings = []
    for file in sorted(SOLUTION.glob("*.py")):
        right, found = file.read_text().splitlines(), Path(file.name).read_text().splitlines()
        for tag, start, end, line, _ in difflib.SequenceMatcher(None, right, found).get_opcodes():
            if tag != "equal":
                expected = " ".join(" ".join(right[start:end]).split())
                findings.append(
                    {"path": file.name, "line": line + 1, "message": f"The spec needs `{expected}`"}
                )
    return {"findings": findings}


if __name__ == "__main__":
    roles = {role.__name__: role for role in (options, draft, refine, revise, build, fix, verify)}
    if answer := roles[os.environ["TIEOUT_ROLE"]](sys.stdin.read()):
        Path(os.environ["TIEOUT_OUT"]).write_text(answer if isinstance(answer, str) else json.dumps(answer))
