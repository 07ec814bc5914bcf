"""Have version 0.1 write stored.toml and interface.json. Its source is in commit e121d37:

PYTHONPATH=CHECKOUT_OF_THAT_COMMIT/src python -m tests.released.record
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.released import interface
from tests.released.project import HERE, HISTORY, LOG, READERS, git, write

GUARD = '    if unit < 0:\n        raise ValueError("negative unit")\n'
COUNT = '    if count < 0:\n        raise ValueError("negative count")\n'
PRICE = f"def price(count, unit):\n{COUNT}{GUARD}    return count * unit\n"
REFUND = """\
def refund(order, amount):
    if order.is_disputed:
        raise ValueError("disputed")
    if amount > order.total:
        raise ValueError("too much")
    order.pay_back(amount)
"""
REFUSES = """\
import sys
sys.path.insert(0, ".")
import shop
try:
    shop.price({})
except ValueError:
    raise SystemExit(0)
raise SystemExit(1)
"""
RUN = "set -e; for test in tests/*.py; do python3 -S $test; done"
CONFIG = """\
version = 1
exclude = ["scripts/"]
retire = ["legacy_client"]
self-waivers = true

[severity]
leftover-retired = "warning"

[[claims.runners]]
command = "./qa run"
kind = "tests"
pass = '^GOOD (?P<passed>\\d+)'
fail = '^BAD'

[spec]
clean-passes = 3
max-dollars = 5
"""
CONTRACT = f"""\
version = 1
instruction = "Move price to pricing.py."
repository = "../shop"
base = "start"
reference = "main"
allowed_files = ["shop.py", "pricing.py"]
allowed_imports = ["pricing"]
protected = ["refunds.py::refund"]
timeout = 30

[[validators]]
command = "{RUN}"
held_out = "held-out"

[[shape]]
kind = "defines_function"
in_file = "pricing.py"
name = "price"
params = ["count", "unit"]

[[wrong]]
candidate = "wrong.patch"
fails = "behavior"
"""
STUDY = """\
cases = "contract"
repeats = 2

[arms.mover]
command = ["sh", "-c", "cp shop.py pricing.py; echo 'from pricing import price' > shop.py"]

[arms.idle]
command = ["true"]
limits = { seconds = 60 }
"""
REVIEWS = """\
fixtures = "fixture"
max-dollars = 5

[arms.reviewer]
model = "openrouter/vendor/model"
price = { input = 1, output = 10 }
authorship = ["own", "teammate"]
lever = ["none", "split"]
"""
AGENT = f"""\
import difflib, json, os, pathlib
code, role = pathlib.Path("refunds.py"), os.environ["TIEOUT_ROLE"]
good, answer = {REFUND!r}, {{"findings": []}}
if role == "build":
    raise SystemExit(not code.write_text(good))
if role == "options":
    answer = {{"options": [{{"title": "Refuse", "summary": "Raise an error"}}], "recommended": 1}}
if role == "verify":
    edits = difflib.SequenceMatcher(None, good.splitlines(), code.read_text().splitlines()).get_opcodes()
    lines = [edit[3] + 1 for edit in edits if edit[0] != "equal"]
    answer["findings"] = [{{"path": "refunds.py", "line": line, "message": "It differs"}} for line in lines]
spec = "1. Disputed orders and large amounts are refused.\\n\\nFiles: `refunds.py`\\n"
pathlib.Path(os.environ["TIEOUT_OUT"]).write_text(spec if role == "draft" else json.dumps(answer))
"""
SETTINGS = '{\n  "permissions": {"allow": ["Bash(ls)"]}\n}\n'


def tieout(*words):
    done = subprocess.run(
        [sys.executable, "-m", "tieout", *map(str, words)], capture_output=True, check=False
    )
    assert done.returncode in (0, 1), done.stderr.decode()
    return done.stdout


def commit(repository, files, message):
    write(repository, files)
    git(repository, "init", "-q", "-b", "main")
    git(repository, "add", "-A")
    git(repository, "commit", "-qm", message)


def make_spec(folder):
    write(folder, {"agent.py": AGENT})
    files = {"refunds.py": "def refund(order, amount):\n    order.pay_back(amount)\n"}
    commit(folder / "till", files | {"tieout.toml": '[spec]\ntest = "true"\n'}, "Start")
    for phase in (("draft", "Refuse bad refunds"), ("refine",), ("freeze",), ("build",), ("verify",)):
        tieout("spec", phase[0], "till/SPEC.md", *phase[1:], "--agent", "python3 agent.py")


def make_shop(shop):
    files = {"shop.py": PRICE, "refunds.py": REFUND, "tests/test_count.py": REFUSES.format("-1, 1")}
    commit(shop, files | {"tieout.toml": CONFIG, "scripts/old.py": REFUND}, "Start")
    git(shop, "tag", "start")
    commit(shop, {"shop.py": "from pricing import price\n", "pricing.py": PRICE}, "Move the prices")
    write(shop, {"pricing.py": PRICE.replace(GUARD, "")})
    patch = git(shop, "diff", "start")
    (lost,) = json.loads(tieout("check", "main", "--repo", shop, "--format", "json"))["findings"]
    write(
        shop, {"tieout-waivers.toml": f'version = 1\n\n[waivers]\n"{lost["id"]}" = "credits are negative"\n'}
    )
    write(shop, {"scripts/old.py": "", "client.py": "import legacy_client\n"})
    write(shop, {"refunds.py": REFUND.replace("amount > order.total", "amount >= order.total")})
    return patch


def make(folder):
    files = {"contract/wrong.patch": make_shop(folder / "shop"), "contract/contract.toml": CONTRACT}
    files |= {"contract/held-out/tests/test_unit.py": REFUSES.format("1, -1")}
    write(
        folder, files | {"study.toml": STUDY, "reviews.toml": REVIEWS, "shop/.claude/settings.json": SETTINGS}
    )
    tieout("hook", "install", "claude-code", "--repo", "shop")
    tieout("hook", "install", "codex", "--warn-only", "--repo", "shop")
    tieout("contract", "freeze", "contract")
    make_spec(folder)
    where = ("--repo", "shop", "--hidden", "contract/held-out", "--out", "fixture")
    tieout("trial", "stage", "start", "main", *where, "--test", RUN, "--parts", "2")
    tieout("trial", "run", "study.toml", "--out", "results")


def pack(folder):
    """All but git's and Inspect's own files, and archives of uncommitted work."""
    found = {f"{name}/{HISTORY}": git(folder / name, "fast-export", "--all") for name in ("shop", "till")}
    for file in sorted(folder.rglob("*")):
        path = file.relative_to(folder).as_posix()
        if file.is_file() and not re.search(r"\.git/(?!tieout/)|^results/logs/|__pycache__|\.tar$", path):
            found[path] = file.read_text()
    return (
        "".join(f"{json.dumps(path)} = {literal(text)}\n\n" for path, text in found.items()).rstrip() + "\n"
    )


def literal(text):
    return json.dumps(text) if "'''" in text or not text else f"'''\n{text}'''"


def main():
    from tieout.review.policy import RULES  # Only that version has them here.

    with tempfile.TemporaryDirectory() as name:
        scratch, kept = Path(name).resolve(), {"PYTHONPATH": os.environ["PYTHONPATH"]}
        (folder := scratch / "project").mkdir()
        # As pipx has it, so that the hook's settings call tieout by name.
        (scratch / "tieout").symlink_to(Path(sys.executable).with_name("tieout"))
        write(scratch, {".gitconfig": "[user]\nname = Test\nemail = test@example.com\n"})
        os.environ.clear()
        os.environ.update(kept, HOME=str(scratch), TMPDIR=str(scratch), PATH=f"{scratch}:{os.defpath}")
        os.environ.update(CLAUDE_CONFIG_DIR=f"{scratch}/.claude", CODEX_HOME=f"{scratch}/.codex")
        os.chdir(folder)
        make(folder)
        files = pack(folder)
        printed = {name: json.loads(tieout(*words, "--format", "json")) for name, words in READERS.items()}
    described = {
        "flags": interface.flags(),
        "python": interface.python(),
        "names": interface.integrations() | {"rules": list(RULES)},
        "printed": printed,
    }
    sections = (
        f'"{title}": {{\n'
        + ",\n".join(f" {json.dumps(k)}: {json.dumps(v)}" for k, v in listed.items())
        + "\n}"
        for title, listed in described.items()
    )
    places = {scratch: "", LOG.parent: "/logs"}
    for file, text in (("stored.toml", files), ("interface.json", "{\n" + ",\n".join(sections) + "\n}\n")):
        for path, neutral in places.items():
            text = text.replace(str(path), neutral)  # noqa: PLW2901
        (HERE / file).write_text(text)


if __name__ == "__main__":
    main()
