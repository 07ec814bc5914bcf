"""A scripted reader: `reader.py MODE FOLDER`. It logs each call in FOLDER, and adds FOLDER/extra.json.

The seeing one knows the true files, in FOLDER/truth, and reports where its copy differs from them.
"""

import difflib
import json
import os
import re
import sys
import time
from pathlib import Path


def differences(truth, copy):
    for file in sorted(path for path in truth.rglob("*") if path.is_file()):
        path = file.relative_to(truth)
        sides = (each.read_text().split("\n") for each in (file, copy / path))
        for tag, _, _, start, _ in difflib.SequenceMatcher(None, *sides, autojunk=False).get_opcodes():
            if tag != "equal":
                yield {"path": str(path), "line": start + 1, "message": "PLANTED"}


def answer(mode, home, copy, prompt):
    seen = list(differences(home / "truth", copy))
    everything = [
        {"path": file.name, "line": number, "message": "wrong"}
        for file in copy.glob("*.py")
        for number in range(1, file.read_text().count("\n") + 1)
    ]
    listed = re.findall(r"new (\S+):(\d+)\)", prompt)
    findings = {
        "blind": [],
        "one-eyed": seen[:1],
        "everything": everything,
        "parrot": [{"path": path, "line": line, "message": "listed"} for path, line in listed],
    }.get(mode, seen)
    extra = json.loads((home / "extra.json").read_text()) if (home / "extra.json").exists() else {}
    return extra | {"findings": findings + extra.get("findings", [])}


def main(mode, home):
    prompt, started = sys.stdin.read(), time.time()
    files = [str(path) for path in Path("..").rglob("*") if not path.is_dir()]
    if mode == "together":
        (home / f"{os.getpid()}.here").touch()
        while len(list(home.glob("*.here"))) < 2 and time.time() < started + 20:
            time.sleep(0.02)
    call = {
        "prompt": prompt,
        "files": files,
        "cwd": str(Path.cwd()),
        "others": len(list(home.glob("*.here"))),
    }
    (home / f"{time.time_ns()}.call").write_text(json.dumps(call))
    if mode == "slow" or ((home / "hang").exists() and len(list(home.glob("*.call"))) > 2):
        time.sleep(60)
    text = "Looks good to me!" if mode == "chatty" else json.dumps(answer(mode, home, Path(), prompt))
    if mode != "mute":
        Path(os.environ["TIEOUT_OUT"]).write_text(text)
    if mode == "crash":
        sys.exit(f"out of memory: {text}")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
