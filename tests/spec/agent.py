"""A scripted agent for the tests: `agent.py FOLDER MODE`. It notes all that it can see in FOLDER/calls.jsonl.

FOLDER/good holds the right code. FOLDER/ROLE.sh, if there is one, runs first; it is all that an author does.
"""

import difflib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

folder, mode = Path(sys.argv[1]), sys.argv[2]
role, prompt = os.environ["TIEOUT_ROLE"], sys.stdin.read()
good = {file.name: file.read_text() for file in sorted((folder / "good").iterdir())}
files = {name: Path(name).read_text() for name in good if Path(name).exists()}


def differences():
    for name, text in files.items():
        matcher = difflib.SequenceMatcher(None, good[name].splitlines(), text.splitlines())
        for tag, _, _, line, end in matcher.get_opcodes():
            if tag != "equal":
                yield name, line + 1, f"differs: {text.splitlines()[line:end]}"


def every_line():
    return [(name, line + 1, "suspect") for name in files for line in range(files[name].count("\n"))]


def surroundings():
    everything = sorted(Path.cwd().parent.rglob("*"))
    return {
        "cwd": str(Path.cwd()),
        "environment": dict(os.environ),
        "files": [(str(path), path.lstat().st_mtime_ns, path.lstat().st_mode) for path in everything],
        "git": subprocess.run(
            ["git", "log", "--all", "--stat"], capture_output=True, text=True, check=False
        ).stdout,
    }


call = {"mode": mode, "role": role, "prompt": prompt, "code": files, "cwd": str(Path.cwd())}
with (folder / "calls.jsonl").open("a") as log:
    print(json.dumps(call | ({"saw": surroundings()} if mode == "snoop" else {})), file=log)
if (script := folder / f"{role}.sh").exists() and (status := subprocess.call(["sh", script], cwd=".")):
    sys.exit(status)
if role == "verify" and mode != "mute":
    found = list(differences())
    answers = {
        "blind": [],
        "everything": every_line(),
        "file-level": every_line() if found else [],
        "never": [*found, ("SPEC.md", 1, "could be better")],
        "one-eyed": found[:1],
    }
    findings = [
        dict(zip(("path", "line", "message"), each, strict=True)) for each in answers.get(mode, found)
    ]
    quote = (folder / "quote").read_text() if (folder / "quote").exists() else ""
    accounts = [{"id": alarm, "quote": quote} for alarm in re.findall(r"ALARM (\w+)", prompt)]
    Path(os.environ["TIEOUT_OUT"]).write_text(json.dumps({"findings": findings, "accounts": accounts}))
